"""Turns a call into facts, once. Nothing here judges.

`call` is the way in. It has `plain` copy the arguments, and `walk` collect each text as a `Value`, with the roles from
`roles` and the other forms from `decoding`. A value is parsed only when it is asked for, by `shell`, `sql`, `queries`,
`patches`, `paths` or `urls`, and `impact` says from these what the call can do. `secrets` and `personal` find what
`masking` keeps out of records and `redaction` out of results.
"""
