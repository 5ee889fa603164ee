package request

// Content is what a slot holds. The zero Content is an empty slot.
type Content struct {
	Present bool   `json:"present"`
	Text    string `json:"text,omitempty"`
	// Moved is true if the text is in the file that a transfer gives the resource, and not in the request's own slot.
	Moved bool `json:"moved,omitempty"`
}

// Holding returns the content of a slot that holds text.
func Holding(text string) Content { return Content{Present: true, Text: text} }

// Edit is a compare-and-set on a slot: if it holds Before, write After; if it holds After, there is
// nothing to write; anything else is a conflict.
type Edit struct {
	Before Content `json:"before"`
	After  Content `json:"after"`
}

// Writes reports whether the edit changes the slot, and so needs a merge request.
func (e Edit) Writes() bool { return e.Before != e.After }
