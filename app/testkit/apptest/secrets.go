package apptest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

// Login is a resource of the kind that takes a secret, api_key, and makes one, password. LoginFile is its file.
const (
	Login     = "dev/alpha/login/one"
	LoginFile = "environments/dev/alpha/login/one.tfvars"
)

// loginModule is as careless as a module can be. It keeps unmarked copies of both secrets, and prints them. It notes in the scratch
// directory which it has had, and obeys Engine.Hold and the file fail-apply as the note module does. PASSWORD stands for an expression.
const loginModule = `
variable "api_key" {
  type      = string
  sensitive = true
  validation {
    condition     = !startswith(var.api_key, "expired")
    error_message = "That key has expired."
  }
}
variable "certificate" {
  type      = string
  default   = "default-certificate-91aa"
  sensitive = true
}
variable "size" {
  type    = number
  default = 1
}
variable "rotation" {
  type    = number
  default = 0
}
resource "terraform_data" "key" { input = [var.api_key, var.certificate] }
resource "terraform_data" "password" {
  input            = PASSWORD
  triggers_replace = var.rotation
  lifecycle { ignore_changes = [input] }
}
resource "terraform_data" "effect" {
  triggers_replace = [var.api_key, var.size, var.rotation]
  provisioner "local-exec" {
    environment = { PASSWORD_IN_CLEAR = terraform_data.password.output }
    command     = <<-EOT
      echo "key: $TF_VAR_api_key, password: $PASSWORD_IN_CLEAR."
      echo "$TF_VAR_api_key" | base64
      echo "app:$PASSWORD_IN_CLEAR" | base64
      echo "$TF_VAR_api_key $PASSWORD_IN_CLEAR" >> "$SCRATCH/effects"
      while [ -e "$SCRATCH/hold-apply" ]; do sleep 0.05; done
      [ ! -e "$SCRATCH/fail-apply" ]
    EOT
  }
  depends_on = [terraform_data.key]
}
output "user" { value = "app" }
output "url" { value = "db://app:${terraform_data.password.output}@host" }
output "password" {
  description = "The password of the user."
  value       = terraform_data.password.output
  sensitive   = true
}
output "not_for_the_team" {
  value     = "platform-only-27c1"
  sensitive = true
}`

const loginForm = `
field "api_key" {
  label  = "API key"
  secret = true
}
field "certificate" {
  secret    = true
  multiline = true
}
preset "Large" { values = { size = 8 } }
secret_outputs = ["password"]
rotate_with    = "rotation"`

// The passwords that the login module can make. Only a run with the fixed one can be recorded.
const (
	RandomPassword = `"canary-out-${uuid()}"`
	FixedPassword  = `"fixed-password-${var.rotation}"`
)

// WithLogins returns files that add the kind login to the repo with those settings, or with nil to the test repo.
func WithLogins(t testing.TB, settings []byte, password string) scaffold.Files {
	t.Helper()
	if settings == nil {
		var err error
		settings, err = os.ReadFile("../testkit/testrepo/repo/sutler.hcl")
		Must(t, err)
	}
	return scaffold.Files{
		"sutler.hcl":             fmt.Appendf(nil, "%s\n%s\n", settings, `kind "login" { module = "modules/login" }`),
		"modules/login/main.tf":  []byte(strings.Replace(loginModule, "= PASSWORD", "= "+password, 1)),
		"modules/login/form.hcl": []byte(loginForm),
	}
}

// Reveal asks for a secret output through the API.
func (c *Client) Reveal(who, resource, output string) Reply {
	c.T.Helper()
	return c.Call(who, "POST", "/resources/"+resource+"/secrets/"+output+"/reveal", nil)
}

// Revealed returns a secret output that is a string, which that person has to be allowed.
func (c *Client) Revealed(who, resource, output string) (text string) {
	c.T.Helper()
	Must(c.T, json.Unmarshal(Decode[api.Revealed](c.Reveal(who, resource, output).Expect(200)).Value, &text))
	return text
}
