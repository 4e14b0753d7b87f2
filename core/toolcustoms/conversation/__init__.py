"""Stops a hijacked call by where its values came from.

| Part        | Job                                                                              |
|-------------|----------------------------------------------------------------------------------|
| `tracker`   | the way in                                                                       |
| `intake/`   | turns what the user said and what the tools returned into entries of `memory`    |
| `judge`     | puts the two questions to a call; `reading/impact/` answers the first            |
| `aims/`     | picks out what the call is aimed at: an address, a link, a file                  |
| `evidence/` | looks those up in `memory`: did the user give this, and which result held it?    |
| `choice/`   | answers the second question from that evidence: did a stranger's text choose it? |

Memory holds digests and no text, so every question to it has one form: was this token seen there?
"""
