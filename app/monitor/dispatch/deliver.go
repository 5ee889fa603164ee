package dispatch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/store"
)

const (
	// lease outlasts an attempt, with the look-ups before it.
	lease = notify.LongestAttempt + time.Minute
	// maxAttempts take about a day, with pauses from 2 seconds to an hour.
	maxAttempts = 35
	maxPause    = time.Hour
)

var errCutOff = fmt.Errorf("%w: the server stopped meanwhile", notify.ErrUnanswered)

// deliverNext makes an attempt at the target's delivery that has been due the longest, and reports whether there was one.
func (d *Dispatcher) deliverNext(ctx context.Context, target notify.Target) (bool, error) {
	// An attempt that has begun is finished and recorded though the server stops, or it would be in doubt.
	ctx = context.WithoutCancel(ctx)
	delivery, err := d.Store.TakeDelivery(ctx, target.Name, lease)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	state, err := d.attempt(ctx, target, delivery)
	outcome := store.Outcome{State: state}
	if err != nil {
		outcome = setback(target.Channel, delivery.Attempts, err)
		d.Log.WarnContext(ctx, "notification not delivered",
			"target", target.Name, "notice", delivery.Notice.ID, "state", outcome.State, "error", err)
	}
	return true, d.Store.EndAttempt(ctx, delivery, outcome)
}

func (d *Dispatcher) attempt(ctx context.Context, target notify.Target, delivery store.Delivery) (store.DeliveryState, error) {
	n, recipient := delivery.Notice, delivery.Recipient
	if delivery.CutOff && !target.Channel.CarriesID() {
		return "", errCutOff
	}
	// After an outage, people are not asked to act on what is over. A program gets every notice.
	if delivery.Outrun && delivery.Late && target.Channel != notify.Webhook {
		return store.Dropped, nil
	}
	message := notify.Compose(n, d.BaseURL)
	if target.Name == notify.People {
		address, confirmed, err := d.Mailbox(ctx, recipient, n)
		if err != nil || address == "" {
			return store.Dropped, err
		}
		if recipient = address; !confirmed {
			message = notify.Bare(n, d.BaseURL)
		}
	}
	return store.Sent, target.Send(ctx, message, recipient)
}

// setback never repeats what may have arrived, unless the receiver can tell the repeat by its ID.
func setback(channel notify.Channel, attempts int, cause error) store.Outcome {
	o := store.Outcome{State: store.Waiting, Pause: min(time.Second<<min(attempts, 12), maxPause), Problem: fmt.Sprintf("%.300s", strings.Trim(fmt.Sprintf("%q", cause), `"`))}
	if refusal, ok := errors.AsType[*notify.Refusal](cause); ok {
		o.Pause = min(max(o.Pause, refusal.RetryAfter), maxPause)
	}
	if attempts >= maxAttempts || errors.Is(cause, notify.ErrUnanswered) && !channel.CarriesID() {
		o.State = store.GivenUp
	}
	return o
}
