# Save as .github/workflows/skill-gate.yml. It needs no cache and no secret, and its token can only read.
# comment.yml posts what it finds.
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
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install skillfolio
        # -I keeps Python from importing files of the pull request.
        run: python -I -m pip install "$SOURCE"
        env:
          # Replace this with your copy of skillfolio.
          SOURCE: git+https://example.com/skillfolio@COMMIT
      - name: Audit the change
        # HEAD is the pull request merged into its base, so its first parent is the base.
        run: skillfolio audit --base HEAD^ --fail-on risk --fail-on new --format markdown > "$RUNNER_TEMP/comment.md"
      - name: Show the result on the run's page
        if: ${{ !cancelled() }}
        run: cat "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: skill-comment
          path: ${{ runner.temp }}/comment.md
