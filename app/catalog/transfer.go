package catalog

// OnlyGrantsAccess reports whether a transfer may destroy and replace the kind's objects of that resource type.
func (k *Kind) OnlyGrantsAccess(resourceType string) bool {
	return k.definition.OnlyGrantsAccess(resourceType)
}
