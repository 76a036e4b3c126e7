package egress

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

const (
	memberPrefix = "m:"

	// abandonedAfter is when TTL removes a group whose members have all gone.
	abandonedAfter = 7 * 24 * time.Hour
)

// dynamoStore keeps a group in one item: an attribute for each member, and the
// two totals. A write is conditional only on the member's own attribute and on
// there being room, so members whose ticks coincide do not retry for each other.
type dynamoStore struct {
	client *dynamodb.Client
	table  string
	key    string
}

func (s *dynamoStore) Read(ctx context.Context) (map[string]Member, error) {
	out, err := s.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &s.table, Key: s.pk(), ConsistentRead: aws.Bool(true)})
	if err != nil {
		return nil, s.explain(err)
	}
	members := map[string]Member{}
	for name, value := range out.Item {
		org, isMember := strings.CutPrefix(name, memberPrefix)
		text, isText := value.(*types.AttributeValueMemberS)
		if !isMember || !isText {
			continue
		}
		members[org], err = decode(text.Value)
		if err != nil {
			return nil, s.explain(fmt.Errorf("cannot read the entry of organization %s: %w", org, err))
		}
	}
	return members, nil
}

func (s *dynamoStore) Swap(ctx context.Context, org string, old, next Member, limit Load) error {
	change := next.Granted.load().minus(old.Granted.load())
	values := map[string]types.AttributeValue{":rate": number(change.Rate), ":peak": number(change.Peak)}

	update := "REMOVE #member"
	if next != (Member{}) {
		update = "SET #member = :next, expires = :expires"
		values[":next"] = encode(next)
		values[":expires"] = number(next.Seen + seconds(abandonedAfter))
	}
	condition := "attribute_not_exists(#member)"
	if old != (Member{}) {
		condition = "#member = :old"
		values[":old"] = encode(old)
	}
	needRoom := func(total string, change, limit int64) {
		if change <= 0 {
			return
		}
		fits := total + " <= :" + total
		if change <= limit {
			fits = "(attribute_not_exists(" + total + ") OR " + fits + ")"
		}
		condition = condition + " AND " + fits
		values[":"+total] = number(limit - change)
	}
	needRoom("total_rate", change.Rate, limit.Rate)
	needRoom("total_peak", change.Peak, limit.Peak)

	_, err := s.client.UpdateItem(ctx, &dynamodb.UpdateItemInput{
		TableName:                 &s.table,
		Key:                       s.pk(),
		UpdateExpression:          aws.String(update + " ADD total_rate :rate, total_peak :peak"),
		ConditionExpression:       &condition,
		ExpressionAttributeNames:  map[string]string{"#member": memberPrefix + org},
		ExpressionAttributeValues: values,
	})
	if _, ok := errors.AsType[*types.ConditionalCheckFailedException](err); ok {
		return ErrLostRace
	}
	if err != nil {
		return s.explain(err)
	}
	return nil
}

func (s *dynamoStore) pk() map[string]types.AttributeValue {
	return map[string]types.AttributeValue{"pk": &types.AttributeValueMemberS{Value: s.key}}
}

func (s *dynamoStore) explain(err error) error {
	return fmt.Errorf("share the budget of MERAKI_EXPORTER_EGRESS__GROUP, item %q in DynamoDB table %q: %w", s.key, s.table, err)
}

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

// fields is the stored order. An entry is a line of numbers because every write
// is billed for the whole item. Members of different versions share that item
// during an upgrade, so a new field needs an attribute of its own.
func (m *Member) fields() []*int64 {
	return []*int64{&m.Granted.Rate, &m.Granted.Burst, &m.Priority1, &m.Wanted, &m.Most, &m.Burst, &m.Budget, &m.Seen, &m.Since}
}

func encode(m Member) types.AttributeValue {
	var words []string
	for _, field := range m.fields() {
		words = append(words, strconv.FormatInt(*field, 10))
	}
	return &types.AttributeValueMemberS{Value: strings.Join(words, " ")}
}

func decode(text string) (m Member, err error) {
	words := strings.Split(text, " ")
	fields := m.fields()
	if len(words) != len(fields) {
		return Member{}, fmt.Errorf("it has %d fields, not %d", len(words), len(fields))
	}
	for i, field := range fields {
		*field, err = strconv.ParseInt(words[i], 10, 64)
		if err != nil {
			return Member{}, err
		}
	}
	return m, nil
}
