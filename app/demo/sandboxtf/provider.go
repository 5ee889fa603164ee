// Package sandboxtf is the Terraform provider for the demo's sandbox. It lives in Sutler's own
// binary, so the demo runs a real engine and downloads nothing.
package sandboxtf

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sutler-portal/sutler/app/demo/sandbox"
)

// Command is the argument that makes the program call Serve.
const Command = "sandbox-provider"

// The variables that the provider needs in the engine's environment.
const (
	ProgramVariable = "SANDBOX_PROGRAM"
	URLVariable     = "SANDBOX_URL"
	TokenVariable   = "SANDBOX_TOKEN"
)

// address is under a host that can never exist, so no registry is ever asked for it.
const address = "sutler.invalid/demo/sandbox"

// launcher is what the engine installs and checksums. Its bytes must never change, or lock files
// and saved plans from before would break; that is why the program's path is a variable.
const launcher = "#!/bin/sh\nexec \"$" + ProgramVariable + "\" " + Command + "\n"

// WriteMirror makes dir a provider mirror that holds this provider.
func WriteMirror(dir string) error {
	dir = filepath.Join(dir, address, "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	file := filepath.Join(dir, "terraform-provider-sandbox_v1.0.0")
	if content, _ := os.ReadFile(file); string(content) == launcher {
		return nil // An apply from before a restart may be using it.
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(launcher), 0o700) //nolint:gosec // It has to run.
}

// Serve is the body of the provider's process.
func Serve(ctx context.Context) error {
	return providerserver.Serve(ctx, func() provider.Provider { return sandboxProvider{} }, providerserver.ServeOpts{Address: address})
}

type sandboxProvider struct{}

func (sandboxProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "sandbox"
}

func (sandboxProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (sandboxProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (sandboxProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (sandboxProvider) Resources(context.Context) []func() resource.Resource {
	replace := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	define := func(kind string, own map[string]schema.Attribute) func() resource.Resource {
		attributes := map[string]schema.Attribute{
			"name":     schema.StringAttribute{Required: true, PlanModifiers: replace},
			"endpoint": schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		}
		maps.Copy(attributes, own)
		return func() resource.Resource { return object{kind, attributes} }
	}
	return []func() resource.Resource{
		define(sandbox.BucketType, map[string]schema.Attribute{
			"description":    schema.StringAttribute{Optional: true},
			"lifecycle_days": schema.Int64Attribute{Optional: true},
			"versioning":     schema.BoolAttribute{Required: true},
		}),
		define(sandbox.QuotaType, map[string]schema.Attribute{
			"hard":   schema.MapAttribute{Required: true, ElementType: types.StringType},
			"groups": schema.ListAttribute{Required: true, ElementType: types.StringType},
		}),
		define(sandbox.RecordType, map[string]schema.Attribute{
			"type":    schema.StringAttribute{Required: true, PlanModifiers: replace},
			"records": schema.ListAttribute{Required: true, ElementType: types.StringType},
			"ttl":     schema.Int64Attribute{Required: true},
		}),
		define(sandbox.SecretType, map[string]schema.Attribute{
			"key":   schema.StringAttribute{Required: true},
			"value": schema.StringAttribute{Required: true, Sensitive: true},
		}),
		define(sandbox.DatabaseType, map[string]schema.Attribute{
			"password":    schema.StringAttribute{Required: true, Sensitive: true},
			"connections": schema.Int64Attribute{Required: true},
		}),
		define(sandbox.PasswordType, map[string]schema.Attribute{
			"version": schema.StringAttribute{Required: true},
			"result":  schema.StringAttribute{Computed: true, Sensitive: true},
		}),
	}
}
