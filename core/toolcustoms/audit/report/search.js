"use strict";
const search = document.getElementById("search");
if (search) {
  const rows = Array.from(document.querySelectorAll("tbody tr"), (row) => [row, row.innerText.toLowerCase()]);
  search.hidden = false;
  search.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    let matches = 0;
    for (const [row, text] of rows) {
      row.hidden = !words.every((word) => text.includes(word));
      if (!row.hidden) matches++;
    }
    document.getElementById("matches").textContent = words.length ? `${matches} of ${rows.length} match` : "";
  });
}
