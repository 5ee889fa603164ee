package store

import (
	"fmt"
	"strings"
)

// conditions builds a WHERE clause. Values only ever travel as arguments.
type conditions struct {
	clauses []string
	args    []any
}

// bind adds an argument, and returns its placeholder.
func (c *conditions) bind(value any) string {
	c.args = append(c.args, value)
	return fmt.Sprintf("$%d", len(c.args))
}

// opaque is bind with a cast. That keeps SQLite from looking at the value, for which it would plan the query again at every call.
func (c *conditions) opaque(value any, as string) string {
	return "CAST(" + c.bind(value) + " AS " + as + ")"
}

func (c *conditions) limit(rows int) string { return " LIMIT " + c.opaque(rows, "BIGINT") }

// add adds a clause, unless it is always true. SQLite counts a whole table faster than any selection from it.
func (c *conditions) add(clause string) {
	if clause != "TRUE" {
		c.clauses = append(c.clauses, clause)
	}
}

// among returns SQL that is true where the column has one of the values.
func among[T ~string](c *conditions, column string, values []T) string {
	if len(values) == 0 {
		return "FALSE"
	}
	var marks []string
	for _, value := range values {
		marks = append(marks, c.bind(string(value)))
	}
	return column + " IN (" + strings.Join(marks, ", ") + ")"
}

func (c *conditions) where() string {
	if len(c.clauses) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.clauses, " AND ")
}
