package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Why a request cannot have an address.
var (
	// ErrAddressTaken means that a resource has the address, or that an open request is about to give it one.
	ErrAddressTaken = errors.New("the address is taken")
	// ErrAddressMoved means that a resource which has been transferred had the address. Its state and its real names still go by it.
	ErrAddressMoved = errors.New("the address is that of a resource which was transferred")
)

// MovedTo returns where the resource that had an address is now, or ErrNotFound.
func (s *Store) MovedTo(ctx context.Context, former request.ResourceID) (request.ResourceID, error) {
	now, err := scanOne[string](s.read.QueryRowContext(ctx, `SELECT resource_id FROM former_addresses WHERE address = $1`, former.String()))
	if err != nil {
		return request.ResourceID{}, wrap(err, "look up where %s has moved to", former)
	}
	return request.ParseResourceID(now)
}

// CheckAddress says whether a draft could have the address that it leads to. It reserves nothing: Create does that.
func (s *Store) CheckAddress(ctx context.Context, d request.Draft) error {
	r := request.New("", d, request.Act{})
	return checkAddress(ctx, s.read, &r)
}

// lockAddresses makes the new requests that give a resource an address take turns, within an environment and a kind.
// No one index covers the requests that create a resource and those that move one.
func lockAddresses(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	if !r.Action.Begins() && !r.Transfers() {
		return nil
	}
	return lockLedger(ctx, tx, "addresses in "+r.Resource.Environment+"/"+r.Resource.Kind)
}

// reserveAddress refuses a new request that would give a resource an address which is not free. lockAddresses comes first.
func reserveAddress(ctx context.Context, tx *sql.Tx, r *request.Request) error {
	if !r.Action.Begins() && !r.Transfers() {
		return nil
	}
	if err := checkAddress(ctx, tx, r); err != nil || !r.Transfers() {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE requests SET destination = $2 WHERE id = $1`, r.ID, r.Move.To.String())
	return err
}

// openDestination finds the open transfer to an address. It repeats the conditions of its index.
const openDestination = `SELECT 1 FROM requests WHERE destination = $1 AND destination <> '' AND is_open = 1`

// checkAddress reads the open requests first. One that is published in between is then found among the resources.
func checkAddress(ctx context.Context, q querier, r *request.Request) error {
	type obstacle struct {
		err   error
		query string
		args  []any
	}
	to, own := r.Destination().String(), r.Resource.String()
	obstacles := []obstacle{{ErrAddressTaken, openDestination, []any{to}}}
	if r.Transfers() {
		obstacles = append(obstacles,
			obstacle{ErrAddressTaken, `SELECT 1 FROM requests WHERE resource_id = $1 AND is_open = 1`, []any{to}},
			obstacle{ErrAddressTaken, `SELECT 1 FROM resources WHERE id = $1`, []any{to}})
	}
	const formerAddress = `SELECT 1 FROM former_addresses WHERE address = $1 AND resource_id <> $2`
	obstacles = append(obstacles, obstacle{ErrAddressMoved, formerAddress, []any{to, own}})
	// A file that was added by hand can name an original team, and so the state of a resource that Sutler knows.
	madeAt := r.Slot.OriginalID(r.Resource)
	if r.Action.Begins() && r.Root == layout.Root(madeAt) {
		const sameState = `SELECT 1 FROM requests WHERE root_id = $1 AND is_open = 1 AND resource_id <> $2`
		obstacles = append(obstacles, obstacle{ErrAddressMoved, sameState, []any{r.Root, own}})
	}
	if original := madeAt.String(); r.Action.Begins() && original != own {
		obstacles = append(obstacles,
			obstacle{ErrAddressMoved, openDestination, []any{original}},
			obstacle{ErrAddressMoved, `SELECT 1 FROM resources WHERE id = $1`, []any{original}},
			obstacle{ErrAddressMoved, formerAddress, []any{original, own}})
	}
	for _, o := range obstacles {
		found, err := collect(ctx, q, scanOne[int], o.query, o.args...)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			return o.err
		}
	}
	return nil
}

// moveResource hands all that is kept under the request's resource to the row at its new address, and removes the old row.
func moveResource(ctx context.Context, tx *sql.Tx, transfer *request.Request, to request.ResourceID) error {
	from := transfer.Resource
	if err := moveHistory(ctx, tx, transfer, to); err != nil {
		return err
	}
	if err := lockLinks(ctx, tx, to.Environment); err != nil { // Or a link that is being added would keep the old address.
		return err
	}
	for _, statement := range []string{
		`UPDATE leases SET resource_id = $2, warned_for = 0 WHERE resource_id = $1`, // The new team has not been warned.
		`UPDATE links SET user_id = $2 WHERE user_id = $1`,
		`UPDATE links SET target_id = $2 WHERE target_id = $1`,
		`DELETE FROM former_addresses WHERE address = $2 AND resource_id = $1`,
		`UPDATE former_addresses SET resource_id = $2 WHERE resource_id = $1`,
	} {
		if _, err := tx.ExecContext(ctx, statement, from.String(), to.String()); err != nil {
			return err
		}
	}
	if err := deleteResource(ctx, tx, from); err != nil {
		return err
	}
	return keepFormerAddress(ctx, tx, from, to)
}

// moveHistory gives the resource's requests its new address. They keep saying which team they were made for. Those of another
// resource that once had the old address stay there, since they are no business of the new team.
func moveHistory(ctx context.Context, tx *sql.Tx, transfer *request.Request, to request.ResourceID) error {
	if _, err := tx.ExecContext(ctx, `UPDATE requests SET resource_id = $2 WHERE id = $1`, transfer.ID, to.String()); err != nil {
		return err
	}
	earlier, err := collect(ctx, tx, scanRequest,
		`SELECT facts, version FROM requests WHERE resource_id = $1 ORDER BY created_at DESC, id DESC`, transfer.Resource.String())
	if err != nil {
		return err
	}
	for _, r := range earlier {
		if r.Root != transfer.Root && !r.Slot.Traits().SharesRoot {
			continue
		}
		if r.Phase() == request.Done && r.Action.Ends() {
			break
		}
		if err := moveRequest(ctx, tx, r.ID, to); err != nil {
			return err
		}
	}
	return nil
}

// moveRequest reads the request again with its row locked, since even a closed one can get a comment.
func moveRequest(ctx context.Context, tx *sql.Tx, id request.ID, to request.ResourceID) error {
	r, err := scanRequest(tx.QueryRowContext(ctx,
		`UPDATE requests SET version = version + 1, resource_id = $2 WHERE id = $1 RETURNING facts, version`, id, to.String()))
	if err != nil {
		return err
	}
	r.Work().ResourceMoved(to)
	if _, err := tx.ExecContext(ctx, `UPDATE requests SET facts = $2 WHERE id = $1`, id, document{&r}); err != nil {
		return err
	}
	return saveAudience(ctx, tx, &r)
}

func keepFormerAddress(ctx context.Context, tx *sql.Tx, former, now request.ResourceID) error {
	if former == now {
		return nil
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO former_addresses (address, resource_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		former.String(), now.String())
	return err
}

// checkNotMoved returns ErrDuplicate if the resource has been transferred since a request for it was checked.
func checkNotMoved(ctx context.Context, tx *sql.Tx, id request.ResourceID) error {
	moved, err := exists(ctx, tx, `SELECT 1 FROM former_addresses WHERE address = $1`, id.String())
	if moved {
		return ErrDuplicate
	}
	return err
}

// NamesOf lists the real-world names that a resource holds.
func (s *Store) NamesOf(ctx context.Context, id request.ResourceID) ([]request.UniqueName, error) {
	names, err := collect(ctx, s.read, func(row scanner) (name request.UniqueName, err error) {
		err = row.Scan(&name.Scope, &name.Name)
		return name, err
	}, `SELECT scope, name FROM unique_names WHERE resource_id = $1 ORDER BY scope, name`, id.String())
	return names, wrap(err, "list the names of %s", id)
}
