package policy_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

func shipped(t *testing.T) *policy.Set {
	t.Helper()
	files, err := scaffold.Default()
	if err != nil {
		t.Fatal(err)
	}
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: content}
	}
	return load(t, tree, policy.Options{})
}

func bucketRequest(environment, ticket, values string) policy.Facts {
	return policy.Facts{
		Request:     policy.RequestFacts{Action: "create", Kind: "bucket", Ticket: ticket, Values: json.RawMessage(values)},
		Team:        policy.TeamFacts{Name: "vision"},
		Environment: policy.EnvironmentFacts{Name: environment},
	}
}

func planFile(name string) string { return "testdata/plans/" + name + ".json" }

func judge(t *testing.T, s *policy.Set, plan string, facts policy.Facts) policy.Verdict {
	t.Helper()
	raw, err := os.ReadFile(planFile(plan))
	if err != nil {
		t.Fatal(err)
	}
	v, err := s.Check(t.Context(), raw, facts)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestTheShippedPoliciesPassTheirOwnTests(t *testing.T) {
	results, err := shipped(t).Test(t.Context())
	if err != nil || len(results) == 0 {
		t.Fatalf("Test() = %v, %v", results, err)
	}
	for _, r := range results {
		if r.Failure != "" {
			t.Error(r)
		}
	}
}

func TestTheShippedPoliciesJudgeRealPlans(t *testing.T) {
	s := shipped(t)
	tests := []struct {
		plan  string
		facts policy.Facts
		// The first word of each message.
		denials, warnings string
	}{
		{"bucket-aws", bucketRequest("dev", "", "{}"), "", ""},
		{"bucket-aws", bucketRequest("prod", "", "{}"), "", "Versioning"},
		{"bucket-minio", bucketRequest("prod", "", `{"versioning": true}`), "", ""},
		{"destroy", bucketRequest("prod", "", "{}"), "terraform_data.gone terraform_data.replaced", ""},
		{"destroy", bucketRequest("prod", "OPS-1", "{}"), "", ""},
		{"public", bucketRequest("dev", "", "{}"), "aws_s3_bucket.bare aws_s3_bucket.open aws_s3_bucket.open aws_s3_bucket_acl.open aws_s3_bucket_policy.open aws_s3_bucket_public_access_block.open", "aws_s3_bucket_policy.late"},
	}
	for _, tt := range tests {
		if v := judge(t, s, tt.plan, tt.facts); firstWords(v.Denials) != tt.denials || firstWords(v.Warnings) != tt.warnings {
			t.Errorf("%s in %s: %q", tt.plan, tt.facts.Environment.Name, v)
		}
	}
}

func firstWords(messages []string) string {
	var words []string
	for _, message := range messages {
		words = append(words, strings.Fields(message)[0])
	}
	return strings.Join(words, " ")
}
