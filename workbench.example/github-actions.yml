# Save as .github/workflows/skill-audit.yml in a repository that keeps its skills in skills/.
name: Skill audit

on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: skill-audit

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          # History helps to tell which of two copies is newer.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install skillfolio
        run: python -m pip install "$SOURCE"
        env:
          # A repository variable: git+URL@COMMIT of your copy of skillfolio.
          SOURCE: ${{ vars.SKILLFOLIO_SOURCE }}
      # The workbench holds the baseline. A cache entry cannot be rewritten, so each run saves its own.
      - uses: actions/cache@v5
        with:
          path: ${{ runner.temp }}/workbench
          key: skillfolio-${{ github.run_id }}
          restore-keys: skillfolio-
      - name: Audit
        run: skillfolio audit skills --workbench "$RUNNER_TEMP/workbench" --wiki "$RUNNER_TEMP/wiki"
      - uses: actions/upload-artifact@v6
        with:
          name: skill-wiki
          path: ${{ runner.temp }}/wiki/_staging
