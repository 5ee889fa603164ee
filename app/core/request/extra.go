package request

// Extra is something that a request applies to its own resource besides the values that were asked for, because a plan
// always takes in all that git holds. The values are a stored format.
type Extra string

// The extras.
const (
	ExtraCode     Extra = "code"
	ExtraHandEdit Extra = "hand_edit"
	ExtraImport   Extra = "rest_of_import"
	ExtraDrift    Extra = "drift"
)

var extraSentences = map[Extra]string{
	ExtraCode: "The module, or the platform team's values for it, changed after this resource was last applied. " +
		"That change is applied too.",
	ExtraHandEdit: "Its values were edited in the platform repo after it was last applied. That edit is applied too.",
	ExtraImport:   "It was imported without some of what its module adds. That is applied too.",
	ExtraDrift:    "It was changed outside Sutler. That change is undone, unless the new values match it.",
}

// Sentence explains the extra. It quotes no value.
func (e Extra) Sentence() string { return extraSentences[e] }
