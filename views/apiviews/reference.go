// Package apiviews renders the API's reference page, from a description that package api makes of its routes.
package apiviews

// Reference describes the API.
type Reference struct {
	Routes  []Route
	Objects []Object
}

// Route is one operation. Body is zero if it takes none.
type Route struct {
	ID, Method, Path, Summary, Status string
	Parameters                        []Field
	Body, Answer                      Type
}

// Object is a named JSON object.
type Object struct {
	Name   string
	Fields []Field
}

// Field is an object's field, or a parameter, which is In the path, the query or a header.
type Field struct {
	Name, In, Help string
	Required       bool
	Type           Type
	Choices        []string
}

// Type is Words, followed by the name of an Object if it involves one.
type Type struct{ Words, Object string }
