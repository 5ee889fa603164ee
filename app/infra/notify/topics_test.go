package notify_test

import (
	"fmt"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
)

func TestATargetGetsATopicOutsideTheDefaultOnesOnlyByNamingIt(t *testing.T) {
	list, err := targets(`smtp {;;host = "smtp.example.com";;from = "sutler@example.com";;};;` +
		`notify "unfiltered" {;;mail = ["a@example.com"];;};;` +
		`notify "chosen" {;;mail = ["b@example.com"];;topics = ["delayed", "done"];;}`)
	if err != nil || len(list) != 3 {
		t.Fatal(list, err)
	}
	want := map[string]string{
		"people":     fmt.Sprint(request.Topics),
		"unfiltered": "[review apply changes_requested comment done failed rejected cancelled drift unhealthy lease]",
		"chosen":     "[done delayed]",
	}
	for _, target := range list {
		var got []request.Topic
		for _, topic := range request.Topics {
			if target.Matches(request.Notice{Topic: topic}) {
				got = append(got, topic)
			}
		}
		if fmt.Sprint(got) != want[target.Name] {
			t.Errorf("%s gets %v, want %s", target.Name, got, want[target.Name])
		}
	}
}
