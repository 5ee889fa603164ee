package sandboxtf

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/sutler-portal/sutler/app/demo/sandbox"
)

// object is any of the sandbox's resources. It passes attributes through as JSON.
type object struct {
	kind       string
	attributes map[string]schema.Attribute
}

func (o object) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "sandbox_" + o.kind
}

func (o object) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: o.attributes}
}

func (o object) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.Diagnostics = o.exchange(ctx, http.MethodPost, req.Plan.Raw, &resp.State)
}

func (o object) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics = o.exchange(ctx, http.MethodGet, req.State.Raw, &resp.State)
}

func (o object) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics = o.exchange(ctx, http.MethodPut, req.Plan.Raw, &resp.State)
}

func (o object) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	resp.Diagnostics = o.exchange(ctx, http.MethodDelete, req.State.Raw, &resp.State)
}

// ImportState takes the object's name for its ID.
func (o object) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("name"), req, resp)
}

var errGone = errors.New("it no longer exists")

// exchange sends value to the sandbox and makes its answer the new state.
func (o object) exchange(ctx context.Context, method string, value tftypes.Value, state *tfsdk.State) diag.Diagnostics {
	answer, err := o.call(ctx, method, value)
	gone := errors.Is(err, errGone) && method != http.MethodPut
	deleted := err == nil && method == http.MethodDelete
	if gone || deleted {
		state.RemoveResource(ctx)
		return nil
	}
	if err != nil {
		return o.refusal(err)
	}
	next, err := (&tfprotov6.RawState{JSON: answer.Attributes}).Unmarshal(value.Type())
	if err != nil {
		return o.refusal(err)
	}
	state.Raw = next
	return state.SetAttribute(ctx, path.Root("endpoint"), answer.Endpoint)
}

func (o object) refusal(err error) diag.Diagnostics {
	return diag.Diagnostics{diag.NewErrorDiagnostic("The sandbox refused the "+o.kind, err.Error())}
}

func (o object) call(ctx context.Context, method string, value tftypes.Value) (answer sandbox.Answer, err error) {
	name, attributes, err := encode(value)
	if err != nil {
		return answer, err
	}
	target := os.Getenv(URLVariable) + "/" + o.kind + "/" + url.PathEscape(name)
	req, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(attributes))
	if err != nil {
		return answer, err
	}
	req.Header.Set("Authorization", os.Getenv(TokenVariable))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return answer, err
	}
	body, err := io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return answer, err
	}
	switch {
	case resp.StatusCode == http.StatusNotFound:
		return answer, errGone
	case resp.StatusCode != http.StatusOK:
		return answer, errors.New(strings.TrimSpace(string(body)))
	}
	err = json.Unmarshal(body, &answer)
	return answer, err
}

// encode returns an object's name, and its known attributes as JSON. It goes by way of msgpack, the one format that both the
// plugin's values and cty's speak.
func encode(value tftypes.Value) (name string, attributes []byte, err error) {
	packed, err := tfprotov6.NewDynamicValue(value.Type(), value)
	if err != nil {
		return "", nil, err
	}
	ty, err := msgpack.ImpliedType(packed.MsgPack)
	if err != nil {
		return "", nil, err
	}
	object, err := msgpack.Unmarshal(packed.MsgPack, ty)
	if err != nil {
		return "", nil, err
	}
	known := map[string]cty.Value{}
	for key, attribute := range object.AsValueMap() {
		if attribute.IsKnown() && !attribute.IsNull() {
			known[key] = attribute
		}
	}
	attributes, err = ctyjson.SimpleJSONValue{Value: cty.ObjectVal(known)}.MarshalJSON()
	return known["name"].AsString(), attributes, err
}
