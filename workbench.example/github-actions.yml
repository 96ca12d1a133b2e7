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
      # The workbench holds the baseline, the open alerts and the history.
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/workbench
          key: skillfolio-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: skillfolio-
      - name: Audit
        run: skillfolio audit skills --fail-on risk --workbench "$RUNNER_TEMP/workbench" --wiki "$RUNNER_TEMP/wiki"
      # Also after exit code 1, or the next run would start from an old baseline. Each run saves its own entry.
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: ${{ runner.temp }}/workbench
          key: skillfolio-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: skill-wiki
          path: ${{ runner.temp }}/wiki/_staging
