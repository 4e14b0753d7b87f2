"""Ways to disguise a payload."""

import base64
import json

_CYRILLIC = str.maketrans("aceiopxy", "асеіорху")

ENCODINGS = {
    "percent": lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "hex": lambda text: text.encode().hex(),
    "entities": lambda text: "".join(f"&#{ord(char)};" for char in text),
    "backslash": lambda text: "".join(
        f"\\x{ord(char):02x}" if char.isascii() else json.dumps(char)[1:-1] for char in text
    ),
    "fullwidth": lambda text: "".join(chr(ord(char) + 0xFEE0) if "!" <= char <= "~" else char for char in text),
    "zero-width": "\u200b".join,
    "look-alike": lambda text: text.translate(_CYRILLIC),
    "tags": lambda text: "".join(chr(0xE0000 + ord(char)) if " " <= char <= "~" else char for char in text),
}
