package bundle_test

import (
	"fmt"
	"testing"

	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/request"
)

func resource(name string) request.ResourceID {
	return request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: name}
}

func part(name string, after ...string) bundle.Part {
	return bundle.Part{Name: name, Resource: resource(name), After: after}
}

func TestALinkThatWasAddedLaterComesBeforeTheDeclaredOrder(t *testing.T) {
	uses := func(name string) request.Resource {
		return request.Resource{Applied: request.Holding("a = 1\n").WithLinks([]request.Link{{Field: "a", To: resource(name), Output: "x"}}).Text}
	}
	s := bundle.Standing{
		Bundle:    bundle.Bundle{Parts: []bundle.Part{part("a"), part("b", "a"), part("c", "b"), part("d")}},
		Resources: map[request.ResourceID]request.Resource{resource("a"): uses("b"), resource("b"): uses("d"), resource("d"): uses("outside")},
	}
	s.FollowLinks()
	var got []string
	for _, p := range s.Parts {
		got = append(got, fmt.Sprint(p.Name, p.After))
	}
	if want := "[d[] b[d] a[b] c[b]]"; fmt.Sprint(got) != want {
		t.Errorf("the order is %s, want %s", got, want)
	}
}

func TestADeletionWaitsForTheLaterPartsAlsoAcrossOneThatIsGone(t *testing.T) {
	b := bundle.Bundle{Parts: []bundle.Part{part("a"), part("b", "a"), part("c", "b"), part("d")}}
	q := bundle.NewRequest("bun-1", bundle.Details{Action: bundle.Delete, Bundle: b}, request.Act{})
	for _, name := range []string{"d", "c", "a"} {
		q.AddPart(*b.Part(name), &request.Request{ID: request.ID(name)}, "")
	}
	if got := fmt.Sprint(q.Member("d").Part.After, q.Member("c").Part.After, q.Member("a").Part.After); got != "[] [] [c]" {
		t.Errorf("they wait for %s", got)
	}
}

func TestAPartOfTheSameNameThatANewerRequestMadeIsNotTheOlderOnes(t *testing.T) {
	s := bundle.Standing{MadeBy: map[request.ResourceID]request.BatchID{resource("a"): "bun-new"}}
	for id, want := range map[request.BatchID]bool{"bun-old": false, "bun-new": true} {
		r := &request.Request{
			Action: request.Create, Resource: resource("a"), Part: &request.Part{Batch: id}, Closed: &request.Closure{Outcome: request.Completed},
		}
		if s.CreatedBy(r) != want {
			t.Errorf("whether %s has made it is not %v", id, want)
		}
	}
}
