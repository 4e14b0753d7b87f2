# This workflow has not yet been run: it has only been checked with actionlint.
#
# A tag such as v0.2.0 runs CI, builds and tries the distributions, attests where they were built, and attaches them
# to a draft release. Nothing goes to a package index. To check a downloaded file:
#   gh attestation verify FILE --repo OWNER/REPOSITORY
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    needs: ci
    runs-on: ubuntu-latest
    container: python:3.13-trixie
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: make check-install
      - name: Check that every file has the tag's version
        shell: bash
        run: |
          version="${GITHUB_REF_NAME#v}"
          for file in dist/*; do
            [[ $file == *"-$version.tar.gz" || $file == *"-$version-"*.whl ]] || { echo "$file is not $version"; exit 1; }
          done
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  # Only this job can sign or write, and it runs none of the project's code or dependencies.
  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      attestations: write
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: dist
          path: dist/
      - uses: actions/attest-build-provenance@977bb373ede98d70efdf65b84cb5f73e068dcc2a # v3.0.0
        with:
          subject-path: dist/*
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
