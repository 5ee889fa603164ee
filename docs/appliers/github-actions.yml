# Plans each merge request of one root, and applies main after the merge.
# The runner needs `tofu` and `sutler` on its PATH, and the root's credentials.
name: storage
on:
  pull_request:
    paths: ["stacks/storage/**", "modules/**"]
  push:
    branches: [main]
    paths: ["stacks/storage/**", "modules/**"]
  workflow_dispatch:

permissions:
  contents: read

env:
  SUTLER_URL: https://sutler.example.com
  SUTLER_COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}

jobs:
  run:
    runs-on: self-hosted
    concurrency: storage-${{ github.ref }}
    defaults:
      run:
        shell: bash
        working-directory: stacks/storage
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ env.SUTLER_COMMIT }}
      - name: Plan
        run: |
          tofu init -input=false
          tofu plan -input=false -out=plan
          tofu show -json plan > plan.json
      - name: Report the plan
        env:
          SUTLER_TOKEN: ${{ secrets.SUTLER_STORAGE_TOKEN }}
        run: sutler report plan plan.json
      - name: Gate
        id: gate
        if: github.ref == 'refs/heads/main'
        env:
          SUTLER_TOKEN: ${{ secrets.SUTLER_STORAGE_TOKEN }}
        # 4 means that the commit is no request's. Leave out the test to apply only what Sutler has approved.
        run: sutler gate plan.json || test $? -eq 4
      - name: Apply
        id: apply
        if: steps.gate.outcome == 'success'
        run: tofu apply -input=false plan
      - name: Report
        if: always() && steps.gate.outcome == 'success'
        env:
          SUTLER_TOKEN: ${{ secrets.SUTLER_STORAGE_TOKEN }}
          RESULT: ${{ steps.apply.outcome }}
        run: |
          tofu show -json | sutler report outputs - || echo "The outputs were not sent."
          sutler report result "$RESULT"
