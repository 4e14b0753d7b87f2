# Shield rules. Put your agent's public key, from `toolcustoms keygen`, in place of AGENT_DID.
version: 2
rules:
  - did: AGENT_DID
    allow:
      - {action: read_file, target: files, resource: "reports/**"}
      - {action: append_line, target: files, resource: "**"}    # its credential must name both arguments exactly
