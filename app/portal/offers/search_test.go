package offers

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog"
)

func TestALongCatalogIsSearchedAndGroupedAndAShortOneIsNot(t *testing.T) {
	offerOf := func(kinds string) (offer Offer) {
		for kind := range strings.FieldsSeq(kinds) {
			name, category, _ := strings.Cut(kind, ":")
			offer.Kinds = append(offer.Kinds, KindOffer{Kind: &catalog.Kind{Name: name, Category: category, Description: "About " + name + "s"}})
		}
		return offer
	}
	const eight = "bucket:Storage misc gpu:Compute volume:STORAGE a b c d"
	for _, c := range []struct{ kinds, words, want string }{
		{eight, "gpu", "(bucket misc gpu volume a b c d)"},
		{eight + " e:other", "", "Storage(bucket volume)Compute(gpu)Other(misc a b c d e)"},
		{eight + " e", " storage  VOLUMES ", "STORAGE(volume)"},
		{eight + " e", "tape", ""},
		{"a b c d e f g h i", "", "(a b c d e f g h i)"},
	} {
		var got strings.Builder
		for _, category := range offerOf(c.kinds).Browse(c.words) {
			var names []string
			for _, kind := range category.Kinds {
				names = append(names, kind.Name)
			}
			fmt.Fprintf(&got, "%s(%s)", category.Name, strings.Join(names, " "))
		}
		if got.String() != c.want {
			t.Errorf("%q in %s gives %s, want %s", c.words, c.kinds, &got, c.want)
		}
	}
}
