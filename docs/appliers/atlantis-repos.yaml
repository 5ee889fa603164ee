# For `atlantis server --repo-config`. It has to be on the server, because a merge request can change atlantis.yaml.
# The server needs `sutler` on its PATH, and two variables: SUTLER_URL, and SUTLER_TOKENS, a directory
# that holds each root's token in the file DIR/WORKSPACE. A root with no such file is run without Sutler.
repos:
  - id: /.*\/platform$/
    workflow: sutler
    # By default a root is locked from a plan until its merge, so one request in review would block all others.
    repo_locks:
      mode: on_apply
    # These are all that stands before the apply of a merge request that was written by hand.
    apply_requirements: [mergeable]

workflows:
  sutler:
    plan:
      steps:
        - &token
          env:
            name: TOKEN_FILE
            command: echo "$SUTLER_TOKENS/$REPO_REL_DIR/$WORKSPACE"
        - init
        - plan
        - show
        - run: |
            test -e "$TOKEN_FILE" || exit 0
            SUTLER_TOKEN=$(cat "$TOKEN_FILE") sutler report plan --commit "$HEAD_COMMIT" "$SHOWFILE"
    apply:
      steps:
        - *token
        - show
        # 4 means that the commit is no request's. Leave out that test to apply only what Sutler has approved.
        - run: |
            test -e "$TOKEN_FILE" || exit 0
            SUTLER_TOKEN=$(cat "$TOKEN_FILE") sutler gate --commit "$HEAD_COMMIT" "$SHOWFILE" || test $? -eq 4
        - apply
        - run: |
            test -e "$TOKEN_FILE" || exit 0
            TF_WORKSPACE=$WORKSPACE "$ATLANTIS_TERRAFORM_DISTRIBUTION" show -json |
              SUTLER_TOKEN=$(cat "$TOKEN_FILE") sutler report outputs --commit "$HEAD_COMMIT" -
            SUTLER_TOKEN=$(cat "$TOKEN_FILE") sutler report result applied --commit "$HEAD_COMMIT"
