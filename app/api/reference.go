package api

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/views/apiviews"
)

// reference builds the reference page from the OpenAPI document, so that the two cannot differ.
func reference(spec *huma.OpenAPI) (ref apiviews.Reference) {
	for _, route := range slices.Sorted(maps.Keys(spec.Paths)) {
		for _, op := range []*huma.Operation{spec.Paths[route].Get, spec.Paths[route].Post} {
			if op != nil {
				ref.Routes = append(ref.Routes, describeRoute(op))
			}
		}
	}
	schemas := spec.Components.Schemas.Map()
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		object, schema := apiviews.Object{Name: name}, schemas[name]
		for _, field := range slices.Sorted(maps.Keys(schema.Properties)) {
			object.Fields = append(object.Fields, describeField(field, "", slices.Contains(schema.Required, field), schema.Properties[field]))
		}
		ref.Objects = append(ref.Objects, object)
	}
	return ref
}

func describeRoute(op *huma.Operation) apiviews.Route {
	route := apiviews.Route{ID: op.OperationID, Method: op.Method, Path: op.Path, Summary: op.Summary}
	for _, p := range op.Parameters {
		field := describeField(p.Name, p.In, p.Required, p.Schema)
		field.Help = cmp.Or(field.Help, p.Description)
		route.Parameters = append(route.Parameters, field)
	}
	if op.RequestBody != nil {
		route.Body = describeType(op.RequestBody.Content["application/json"].Schema)
	}
	route.Status = slices.Min(slices.Collect(maps.Keys(op.Responses)))
	answer := op.Responses[route.Status]
	switch len(answer.Content) {
	case 0:
		route.Answer.Words = "No content."
		return route
	case 1:
		route.Answer = describeType(answer.Content["application/json"].Schema)
		return route
	}
	contentTypes := slices.Sorted(maps.Keys(answer.Content))
	route.Answer.Words = answer.Description + " The format is " + strings.Join(contentTypes, " or ") + "."
	return route
}

func describeField(name, in string, required bool, schema *huma.Schema) apiviews.Field {
	field := apiviews.Field{Name: name, In: in, Required: required, Type: describeType(schema), Help: schema.Description}
	for _, choice := range schema.Enum {
		field.Choices = append(field.Choices, choice.(string))
	}
	return field
}

func describeType(schema *huma.Schema) apiviews.Type {
	switch {
	case schema.Ref != "":
		return apiviews.Type{Object: path.Base(schema.Ref)}
	case schema.Items != nil:
		item := describeType(schema.Items)
		return apiviews.Type{Words: "array of " + item.Words, Object: item.Object}
	case schema.Format == "date-time":
		return apiviews.Type{Words: "time"}
	}
	return apiviews.Type{Words: cmp.Or(schema.Type, "any")}
}
