name: test
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"
    # The tests of a full file store mount a small disk in a user namespace.
    - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
    # The runner has Chrome, which does as well for the browser tests.
    - run: command -v chromium || sudo ln -s "$(command -v google-chrome)" /usr/local/bin/chromium
    - run: make test
      env:
        REEVE_CLUSTER: kind
