package notify_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/notify"
)

func TestTheNoticeOfAFinishedTransferLinksToTheRequestWhichBothTeamsCanOpen(t *testing.T) {
	from := request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "one"}
	notice := request.Notice{
		Topic: request.TopicDone, Phase: request.Done, Request: "req-1", Resource: from, Title: from.TransferTitle(from.WithTeam("beta")),
	}
	if link := notify.Compose(notice, "https://sutler.example.com").Link; link != "https://sutler.example.com/requests/req-1" {
		t.Errorf("it links to %s", link)
	}
}
