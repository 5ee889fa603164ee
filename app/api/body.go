package api

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

// formats reads bodies with unmarshalBody.
func formats() map[string]huma.Format {
	format := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: unmarshalBody}
	return map[string]huma.Format{"application/json": format, "json": format}
}

// unmarshalBody lets a value that is too deep or too large for Go's decoder go on to the form, which refuses it by its field's name.
func unmarshalBody(body []byte, into any) error {
	switch into.(type) {
	case *any:
		return unmarshalForValidation(bounded.CutJSON(body), into)
	case *Submission, *PreviewSubmission, *Amendment, *BundleSubmission, *BundleTerms:
		return json.Unmarshal(bounded.CutJSON(body), into)
	}
	return json.Unmarshal(body, into)
}

func unmarshalForValidation(body []byte, into any) error {
	err := json.Unmarshal(body, into)
	if _, outOfRange := errors.AsType[*json.UnmarshalTypeError](err); !outOfRange {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	return decoder.Decode(into)
}
