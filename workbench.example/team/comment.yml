# Save as .github/workflows/skill-comment.yml on the default branch. It posts the gate's result, and updates it later.
# Its token can write, so it checks nothing out, and uses the gate's file only as the text of a comment.
name: Skill comment

on:
  workflow_run:
    workflows: [Skill gate]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

concurrency: skill-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: skill-comment
          path: ${{ runner.temp }}/result
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - name: Post or update the comment
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
          HEAD_REPOSITORY: ${{ github.event.workflow_run.head_repository.full_name }}
          MARKER: <!-- skillfolio -->
        run: |
          comment="$RUNNER_TEMP/result/comment.md"
          if [ -L "$comment" ] || [ "$(head -n 1 "$comment")" != "$MARKER" ]; then
            echo "The gate wrote no comment."
            exit 0
          fi
          # The pull request comes from GitHub, never from the file. After a later push there is none.
          numbers=$(gh api "repos/$GITHUB_REPOSITORY/pulls" --paginate --jq \
            '.[] | select(.head.sha == env.HEAD_SHA and .head.repo.full_name == env.HEAD_REPOSITORY) | .number')
          for number in $numbers; do
            own=$(gh api "repos/$GITHUB_REPOSITORY/issues/$number/comments" --paginate --jq \
              '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id')
            if [ -n "$own" ]; then
              gh api --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${own%%$'\n'*}" -F "body=@$comment"
            else
              gh api --method POST "repos/$GITHUB_REPOSITORY/issues/$number/comments" -F "body=@$comment"
            fi
          done
