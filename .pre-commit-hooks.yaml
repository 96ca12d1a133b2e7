- id: skillfolio-check
  name: Check changed skills
  description: Runs the static check on each skill that holds a staged file.
  entry: skillfolio check --changed
  language: python
  require_serial: true
