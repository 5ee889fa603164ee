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
	ExtraCode: "The platform team changed the code for this type of resource (its module), or their own settings for it, " +
		"after this resource was last applied. That change is applied too.",
	ExtraHandEdit: "Someone edited this resource's values in the repository after it was last applied. That edit is applied too.",
	ExtraImport:   "This resource was imported without some parts that a new one would have. Those parts are added too.",
	ExtraDrift:    "It was changed outside Sutler. That change is undone, unless the new values match it.",
}

// Sentence explains the extra. It quotes no value.
func (e Extra) Sentence() string { return extraSentences[e] }
