package requestviews

// mayHaveUnrecordedObjects reports whether an interrupted apply may have made the resource, and an import could take that over.
func (v Detail) mayHaveUnrecordedObjects() bool {
	return v.Action.Begins() && !v.Current.Reverts && v.Kind.Importable()
}
