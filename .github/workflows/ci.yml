name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # Some tests take an earlier release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # It fetches the linters, Terraform, the other releases of Node, and Python 3.13 for LocalStack.
      - uses: mamba-org/setup-micromamba@v2
      # AWS's runtime client takes minutes to build.
      - uses: actions/cache@v4
        with:
          path: .cache/runtime
          key: runtime-${{ runner.arch }}-${{ hashFiles('test/runtime/install.sh') }}
      - run: bash .ci/run
      - name: Show LocalStack's log
        if: failure()
        run: tail -n 300 .cache/localstack/*.log || true
