package endpoints

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/request"
)

// identifier is the resource's name in Terraform code, where a name cannot start with a digit.
func identifier(id request.ResourceID) string {
	name := strings.ReplaceAll(id.Kind+"_"+id.Name, "-", "_")
	if name[0] <= '9' {
		return "_" + name
	}
	return name
}

func literal(v cty.Value) []byte { return hclwrite.TokensForValue(v).Bytes() }

// RemoteState is Terraform code that reads a resource's outputs from its state.
func RemoteState(id request.ResourceID, backend string, config cty.Value) string {
	return string(hclwrite.Format(fmt.Appendf(nil, `data "terraform_remote_state" %[1]q {
backend = %[2]q
config = %[3]s
}

locals {
%[1]s = data.terraform_remote_state.%[1]s.outputs
}
`, identifier(id), backend, literal(config))))
}

// OverHTTP is Terraform code that reads a resource's outputs from the API.
func OverHTTP(id request.ResourceID, outputsURL string) string {
	return string(hclwrite.Format(fmt.Appendf(nil, `variable "sutler_token" {
type = string
sensitive = true
}

data "http" %q {
url = %s
request_headers = { Authorization = "Bearer ${var.sutler_token}" }

lifecycle {
postcondition {
condition = self.status_code == 200
error_message = self.response_body
}
}
}

locals {
%[1]s = jsondecode(data.http.%[1]s.response_body)
}
`, identifier(id), literal(cty.StringVal(outputsURL)))))
}
