# A coding agent that works in /srv/project. Test it with:
#   toolcustoms eval --policy coding.yaml coding.cases.jsonl
version: 1
unlisted: ask
base: /srv/project

tools:
  read_file:
    effects: [read]
    args:
      path: {within: [., /usr/share/doc]}

  "*_file":
    args:
      path: {not_within: [.git, secrets]}

  write_file:
    args:
      path:
        - {within: [.]}
        - {not_within: [.github], otherwise: ask}    # workflows run with the repository's secrets

  shell:
    unlisted_args: block
    args:
      command:
        programs: [cat, cd, echo, git, grep, head, ls, make, pytest, ruff, tail, wc]
        otherwise: ask
      timeout: {min: 1, max: 600}

  fetch:
    args:
      url: {hosts: [docs.example.com, "*.dev.example.com", "localhost:8000"], otherwise: ask}

rules:
  project.skip-hooks:
    pattern: '\bgit\s+(commit|push)\b[^;&|]*--no-verify'
    roles: [shell]
    severity: medium
    message: The command skips the repository's hooks
    hits: ["git commit --no-verify -m wip"]
    misses: ["git commit -m wip"]
