package store_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
)

// A caller takes ErrNotFound, or no error, for a fact: that there is no freeze, no lock or no such token.
func TestNoMethodPassesAnOutageOffAsAnAnswer(t *testing.T) {
	s := storetest.Open(t, time.Now)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	// These run their caller's functions, and need no database for it.
	notQueries := []string{"RunJobs", "WithMutex"}

	for method, call := range reflect.ValueOf(s).Methods() {
		signature := call.Type()
		takesContext := signature.NumIn() > 0 && signature.In(0) == reflect.TypeFor[context.Context]()
		if !takesContext || slices.Contains(notQueries, method.Name) {
			continue
		}
		t.Run(method.Name, func(t *testing.T) {
			results := call.Call(someArguments(t.Context(), signature))
			err, _ := results[len(results)-1].Interface().(error)
			if err == nil || errors.Is(err, store.ErrNotFound) {
				t.Errorf("got %v, want the database's error", err)
			}
		})
	}
}

// someArguments returns ctx, and an empty value for each further parameter that is required. A list gets one element, so
// that there is something to look up or to write.
func someArguments(ctx context.Context, signature reflect.Type) []reflect.Value {
	required := signature.NumIn()
	if signature.IsVariadic() {
		required--
	}
	arguments := []reflect.Value{reflect.ValueOf(ctx)}
	for i := 1; i < required; i++ {
		switch parameter := signature.In(i); parameter.Kind() {
		case reflect.Pointer:
			arguments = append(arguments, reflect.New(parameter.Elem()))
		case reflect.Slice:
			arguments = append(arguments, reflect.MakeSlice(parameter, 1, 1))
		default:
			arguments = append(arguments, reflect.Zero(parameter))
		}
	}
	return arguments
}
