"""Decides what is remembered of a message or a result. `learning` calls the rest, in this order.

| Module                 | Says                                                             |
|------------------------|------------------------------------------------------------------|
| `requests`             | what the user asked for                                          |
| `fetches`              | what the call behind a result was doing                          |
| `flattening`, `fields` | which of the result is fields, and which is free text            |
| `free_text`            | what is kept of the free text, with the help of:                 |
| - `skimming`, `bags`   | how much of a long text is kept                                  |
| - `sentences`          | what kind of sentence each word stood in                         |
| - `standing`           | which of those sentences its author has a right to               |
| `pages`                | what each control on a page does                                 |
| `alarms`               | which passages a detector flagged                                |
"""
