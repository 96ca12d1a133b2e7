# Save as .github/workflows/skill-gate.yml. It needs no cache: the committed records are all that it must know.
name: Skill gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install skillfolio
        run: python -m pip install "$SOURCE"
        env:
          # A repository variable: git+URL@COMMIT of your copy of skillfolio.
          SOURCE: ${{ vars.SKILLFOLIO_SOURCE }}
      - name: Fail on a new error in a skill
        run: skillfolio check skills --fail-on error --format github
      - name: Fail on a proposal that nobody has answered
        run: skillfolio audit --fail-on new --workbench "$RUNNER_TEMP/workbench"
