package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"meraki-collector/internal/testing/testrig"
)

// fault stands between the SDK and dynalite.
type fault func(*http.Request) (*http.Response, error)

func (f fault) Do(r *http.Request) (*http.Response, error) { return f(r) }

// faulty turns the SDK's retries off, so that what is tested is ours.
func faulty(db *testrig.DynamoDB, org string, f fault) *Dynamo {
	d := NewDynamo(db.Client(func(o *dynamodb.Options) {
		o.HTTPClient = f
		o.Retryer = aws.NopRetryer{}
	}), db.Table, org)
	d.pace.pause = time.Millisecond
	return d
}

func reply(status int, body any) (*http.Response, error) {
	data, err := json.Marshal(body)
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(data))}, err
}

func refuse(code string) (*http.Response, error) {
	return reply(http.StatusBadRequest, map[string]string{"__type": "com.amazonaws.dynamodb.v20120810#" + code})
}

// onlySome lets through n items of each batch and reports the rest as unprocessed.
func onlySome(table string, n func() int) fault {
	type object = map[string]any
	return func(r *http.Request) (*http.Response, error) {
		var in struct{ RequestItems object }
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			return nil, err
		}
		take := n()
		out := object{}
		left := object{}
		switch batch := in.RequestItems[table].(type) {
		case []any:
			take = min(take, len(batch))
			in.RequestItems[table] = batch[:take]
			left["UnprocessedItems"] = object{table: batch[take:]}
		case object:
			keys := batch["Keys"].([]any)
			take = min(take, len(keys))
			batch["Keys"] = keys[:take]
			left["UnprocessedKeys"] = object{table: object{"Keys": keys[take:]}}
		}
		if take > 0 {
			body, _ := json.Marshal(in)
			r.Body = io.NopCloser(bytes.NewReader(body))
			r.ContentLength = int64(len(body))
			resp, err := http.DefaultClient.Do(r)
			if err != nil {
				return nil, err
			}
			defer resp.Body.Close()
			if err := json.NewDecoder(resp.Body).Decode(&out); err != nil {
				return nil, err
			}
		}
		left["Responses"] = out["Responses"]
		return reply(http.StatusOK, left)
	}
}

func TestDynamoUnderFaults(t *testing.T) {
	db := testrig.StartDynamoDB(t)
	ctx := t.Context()

	// wholeTick expects every step to succeed.
	wholeTick := func(t *testing.T, s Store, wantTookOver bool) {
		chunks := numbered(3)
		wantAcquire(t, s, "a", 0, wantTookOver, nil)
		must(t, s.PutChunks(ctx, chunks, t0))
		must(t, s.Commit(ctx, "", "r1", []byte("one")))
		must(t, s.Commit(ctx, "r1", "r2", []byte("two")))
		wantManifest(t, s, "r2", "two")
		wantChunks(t, s, keysOf(chunks), chunks)
		must(t, s.Release(ctx, "a"))
	}

	t.Run("throttling passes", func(t *testing.T) {
		codes := []string{"ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded"}
		calls := 0
		wholeTick(t, faulty(db, "1", func(r *http.Request) (*http.Response, error) {
			calls++
			if calls%4 != 0 {
				return refuse(codes[calls%4-1])
			}
			return http.DefaultClient.Do(r)
		}), false)
	})

	t.Run("every call succeeds but its first reply never comes", func(t *testing.T) {
		hang := false
		d := faulty(db, "2", func(r *http.Request) (*http.Response, error) {
			resp, err := http.DefaultClient.Do(r.WithContext(ctx))
			hang = !hang
			if err != nil || !hang {
				return resp, err
			}
			resp.Body.Close()
			<-r.Context().Done()
			return nil, r.Context().Err()
		})
		d.pace.item = 200 * time.Millisecond
		d.pace.batch = 200 * time.Millisecond
		wholeTick(t, d, true)
		wantAcquire(t, NewDynamo(db.Client(), db.Table, "2"), "b", 0, false, nil)
	})

	t.Run("unprocessed items are sent again", func(t *testing.T) {
		calls := 0
		chunks := numbered(60)
		d := faulty(db, "3", onlySome(db.Table, func() int { calls++; return calls % 3 * 2 }))
		must(t, d.PutChunks(ctx, chunks, t0))
		wantChunks(t, NewDynamo(db.Client(), db.Table, "3"), keysOf(chunks), chunks)
		wantChunks(t, d, keysOf(chunks), chunks)
	})

	t.Run("a batch that never moves is an error, not missing chunks", func(t *testing.T) {
		d := faulty(db, "4", onlySome(db.Table, func() int { return 0 }))
		_, err := d.GetChunks(ctx, []string{"k"})
		for _, err := range []error{err, d.PutChunks(ctx, numbered(1), t0)} {
			if !errors.Is(err, errUnprocessed) {
				t.Errorf("got %v", err)
			}
		}
	})

	t.Run("backoff ends with the context", func(t *testing.T) {
		for _, f := range []fault{
			func(*http.Request) (*http.Response, error) { return refuse("ThrottlingException") },
			onlySome(db.Table, func() int { return 1 }),
		} {
			d := faulty(db, "5", f)
			d.pace.pause = time.Hour
			short, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
			err := d.PutChunks(short, numbered(2), t0)
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(strings.ToLower(err.Error()), "throttl") {
				t.Errorf("got %v", err)
			}
		}
	})

	t.Run("errors name the table, and the setting when it is to blame", func(t *testing.T) {
		refusing := func(code string) *Dynamo {
			return faulty(db, "6", func(*http.Request) (*http.Response, error) { return refuse(code) })
		}
		for d, blame := range map[*Dynamo]bool{
			NewDynamo(db.Client(), "no-such-table", "6"): true,
			refusing("AccessDeniedException"):            true,
			refusing("ThrottlingException"):              false,
		} {
			_, err := d.Acquire(ctx, "a", t0, t0)
			if err == nil || !strings.Contains(err.Error(), d.table) || strings.Contains(err.Error(), "MERAKI_EXPORTER_STATE__TABLE") != blame {
				t.Errorf("got %v", err)
			}
		}
	})

	// dynalite is always consistent and has no TTL, so these show only on the wire.
	t.Run("keys, expiry and consistent reads", func(t *testing.T) {
		var sent []string
		wholeTick(t, faulty(db, "7", func(r *http.Request) (*http.Response, error) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			_, line, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
			for _, part := range []string{`"7/lease"`, `"7/manifest"`, `"7/chunk/c0"`, `"expires":`, `{"N":"1767225600"}`, `"ConsistentRead":true`} {
				if bytes.Contains(body, []byte(part)) {
					line += " " + part
				}
			}
			sent = append(sent, line)
			return http.DefaultClient.Do(r)
		}), false)
		want := []string{
			`PutItem "7/lease"`,
			`BatchWriteItem "7/chunk/c0" "expires": {"N":"1767225600"}`,
			`PutItem "7/manifest"`,
			`PutItem "7/manifest"`,
			`GetItem "7/manifest" "ConsistentRead":true`,
			`BatchGetItem "7/chunk/c0" "ConsistentRead":true`,
			`DeleteItem "7/lease"`,
		}
		if !reflect.DeepEqual(sent, want) {
			t.Errorf("sent:\n%s", strings.Join(sent, "\n"))
		}
	})
}
