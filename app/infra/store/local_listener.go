package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/riverqueue/river/riverdriver"
)

// localListener tells River of new jobs within this process. It takes the place of LISTEN on SQLite, where River would poll a table.
// It carries the names of queues. A name is sent before the commit, which is safe: the fetch has to wait for the one connection
// that writes.
type localListener chan string

// notify announces a job, unless the channel is full or nil. The queue's own slow poll finds the jobs that were not announced.
func (l localListener) notify(queue string) {
	select {
	case l <- queue:
	default:
	}
}

func (l localListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case queue := <-l:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue": %q}`, queue)}, nil
	}
}

func (localListener) Close(context.Context) error            { return nil }
func (localListener) Connect(context.Context) error          { return nil }
func (localListener) Listen(context.Context, string) error   { return nil }
func (localListener) Ping(context.Context) error             { return nil }
func (localListener) Schema() string                         { return "" }
func (localListener) SetAfterConnectExec(string)             {}
func (localListener) Unlisten(context.Context, string) error { return nil }

// driverWithListener is River's SQLite driver with a localListener.
type driverWithListener struct {
	riverdriver.Driver[*sql.Tx]
	listener localListener
}

func (d driverWithListener) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.listener
}

func (driverWithListener) SupportsListenNotify() bool { return false }
