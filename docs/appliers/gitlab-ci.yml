# Plans each merge request of one root, and applies main after the merge.
# The runner needs `tofu` and `sutler` on its PATH, and the root's credentials. Set SUTLER_TOKEN as a masked variable.
variables:
  SUTLER_URL: https://sutler.example.com

.storage:
  before_script:
    # A pipeline for merged results checks out a commit that is on no branch.
    - export SUTLER_COMMIT="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    - git checkout --quiet "$SUTLER_COMMIT"
    - cd stacks/storage
    - tofu init -input=false
    - tofu plan -input=false -out=plan
    - tofu show -json plan | sutler report plan -

storage-plan:
  extends: .storage
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: ["stacks/storage/**/*", "modules/**/*"]
  script:
    - echo "The plan has been sent."

storage-apply:
  extends: .storage
  resource_group: storage
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      changes: ["stacks/storage/**/*", "modules/**/*"]
  script:
    # 4 means that the commit is no request's. Leave out the test to apply only what Sutler has approved.
    - tofu show -json plan | sutler gate - || test $? -eq 4
    - if tofu apply -input=false plan; then result=applied; else result=failed; fi
    - tofu show -json | sutler report outputs - || echo "The outputs were not sent."
    - sutler report result "$result"
    - test "$result" = applied
