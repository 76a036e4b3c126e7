package state

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

const (
	maxBatchWrite = 25
	maxBatchGet   = 50 // of a possible 100: a reply holds at most 16 MB
)

type item = map[string]types.AttributeValue

// Dynamo is a Store in a DynamoDB table whose only key is the string "pk" and
// whose TTL attribute is "expires". Every key starts with "<org id>/", so
// organizations can share a table and IAM can keep them apart; every chunk has
// a partition key of its own, since one partition takes only 1 MB a second.
type Dynamo struct {
	client *dynamodb.Client
	table  string
	prefix string
	pace   pace
}

// NewDynamo returns the organization's store in table. It makes no call.
func NewDynamo(client *dynamodb.Client, table, orgID string) *Dynamo {
	return &Dynamo{client: client, table: table, prefix: orgID + "/", pace: defaultPace}
}

// Acquire implements Store.
func (d *Dynamo) Acquire(ctx context.Context, token string, now, until time.Time) (tookOver bool, err error) {
	in := &dynamodb.PutItemInput{
		TableName:                 &d.table,
		Item:                      item{"pk": d.pk("lease"), "holder": text(token), "until_ms": number(until.UnixMilli())},
		ConditionExpression:       aws.String("attribute_not_exists(pk) OR until_ms < :now OR holder = :token"),
		ExpressionAttributeValues: item{":now": number(now.UnixMilli()), ":token": text(token)},
		ReturnValues:              types.ReturnValueAllOld,
	}
	err = d.call(ctx, "take the lease", d.pace.item, func(ctx context.Context) error {
		out, err := d.client.PutItem(ctx, in)
		tookOver = err == nil && len(out.Attributes) > 0
		return err
	})
	if conditionFailed(err) {
		return false, ErrLeaseHeld
	}
	return tookOver, err
}

// Release implements Store.
func (d *Dynamo) Release(ctx context.Context, token string) error {
	in := &dynamodb.DeleteItemInput{
		TableName:                 &d.table,
		Key:                       item{"pk": d.pk("lease")},
		ConditionExpression:       aws.String("holder = :token"),
		ExpressionAttributeValues: item{":token": text(token)},
	}
	err := d.call(ctx, "release the lease", d.pace.item, func(ctx context.Context) error {
		_, err := d.client.DeleteItem(ctx, in)
		return err
	})
	if conditionFailed(err) {
		return nil
	}
	return err
}

// Manifest implements Store.
func (d *Dynamo) Manifest(ctx context.Context) (revision string, data []byte, err error) {
	in := &dynamodb.GetItemInput{TableName: &d.table, Key: item{"pk": d.pk("manifest")}, ConsistentRead: aws.Bool(true)}
	err = d.call(ctx, "read the manifest", d.pace.item, func(ctx context.Context) error {
		out, err := d.client.GetItem(ctx, in)
		if err == nil {
			revision = textOf(out.Item["revision"])
			data = bytesOf(out.Item["data"])
		}
		return err
	})
	return revision, data, err
}

// Commit implements Store.
func (d *Dynamo) Commit(ctx context.Context, previous, next string, data []byte) error {
	if err := checkManifest(next, data); err != nil {
		return err
	}
	in := &dynamodb.PutItemInput{
		TableName:                 &d.table,
		Item:                      item{"pk": d.pk("manifest"), "revision": text(next), "data": binary(data)},
		ConditionExpression:       aws.String("attribute_not_exists(revision) OR revision = :next"),
		ExpressionAttributeValues: item{":next": text(next)},
	}
	if previous != "" {
		in.ConditionExpression = aws.String("revision = :previous OR revision = :next")
		in.ExpressionAttributeValues[":previous"] = text(previous)
	}
	err := d.call(ctx, "commit the manifest", d.pace.item, func(ctx context.Context) error {
		_, err := d.client.PutItem(ctx, in)
		return err
	})
	if conditionFailed(err) {
		return ErrConflict
	}
	return err
}

// PutChunks implements Store.
func (d *Dynamo) PutChunks(ctx context.Context, chunks map[string][]byte, expires time.Time) error {
	if err := checkChunks(chunks); err != nil {
		return err
	}
	var writes []types.WriteRequest
	for _, key := range slices.Sorted(maps.Keys(chunks)) {
		writes = append(writes, types.WriteRequest{PutRequest: &types.PutRequest{
			Item: item{"pk": d.pk("chunk/" + key), "data": binary(chunks[key]), "expires": number(expires.Unix())},
		}})
	}
	return inBatches(ctx, d, "write chunks", writes, maxBatchWrite, func(ctx context.Context, batch []types.WriteRequest) ([]types.WriteRequest, error) {
		out, err := d.client.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{
			RequestItems: map[string][]types.WriteRequest{d.table: batch},
		})
		if err != nil {
			return nil, err
		}
		return sole(out.UnprocessedItems), nil
	})
}

// GetChunks implements Store.
func (d *Dynamo) GetChunks(ctx context.Context, keys []string) (map[string][]byte, error) {
	if err := checkKeys(keys...); err != nil {
		return nil, err
	}
	var wanted []item
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) { // DynamoDB refuses repeats
		wanted = append(wanted, item{"pk": d.pk("chunk/" + key)})
	}
	found := make(map[string][]byte, len(wanted))
	err := inBatches(ctx, d, "read chunks", wanted, maxBatchGet, func(ctx context.Context, batch []item) ([]item, error) {
		out, err := d.client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
			RequestItems: map[string]types.KeysAndAttributes{d.table: {Keys: batch, ConsistentRead: aws.Bool(true)}},
		})
		if err != nil {
			return nil, err
		}
		for _, it := range sole(out.Responses) {
			found[strings.TrimPrefix(textOf(it["pk"]), d.prefix+"chunk/")] = bytesOf(it["data"])
		}
		return sole(out.UnprocessedKeys).Keys, nil
	})
	return found, err
}

// Prune does nothing: a delete costs as much as the write did, and TTL is free.
func (d *Dynamo) Prune(context.Context, func(key string) bool) error { return nil }

func (d *Dynamo) pk(name string) types.AttributeValue { return text(d.prefix + name) }

// sole returns the entry of the one table asked about, whether the reply calls it by name or by ARN.
func sole[T any](byTable map[string]T) (entry T) {
	for _, entry = range byTable {
		break
	}
	return entry
}

func conditionFailed(err error) bool {
	_, ok := errors.AsType[*types.ConditionalCheckFailedException](err)
	return ok
}

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func binary(b []byte) types.AttributeValue {
	if b == nil {
		b = []byte{} // nil would be sent as null
	}
	return &types.AttributeValueMemberB{Value: b}
}

func textOf(v types.AttributeValue) string {
	if s, ok := v.(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}

func bytesOf(v types.AttributeValue) []byte {
	if b, ok := v.(*types.AttributeValueMemberB); ok {
		return b.Value
	}
	return nil
}
