package testrig

import (
	"context"
	"net"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// The made-up AWS identity of everything in the rig.
const (
	Region          = "us-east-1"
	AccessKeyID     = "AKIDTESTRIG"
	SecretAccessKey = "testrig-secret"
)

// AWSEnv returns variables that send an AWS SDK to endpoint and nowhere else.
func AWSEnv(endpoint string) []string {
	return []string{
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_REGION=" + Region,
		"AWS_ACCESS_KEY_ID=" + AccessKeyID,
		"AWS_SECRET_ACCESS_KEY=" + SecretAccessKey,
		"AWS_ENDPOINT_URL=" + endpoint,
	}
}

// DynamoDB is dynalite, holding one empty state table in memory. It has no TTL
// and no transactions.
type DynamoDB struct {
	*Server
	Table string
}

// StartDynamoDB starts dynalite and creates the table.
func StartDynamoDB(t T) *DynamoDB {
	t.Helper()
	addr := freeAddrs(t, 1)[0]
	host, port, err := net.SplitHostPort(addr)
	check(t, err)
	db := &DynamoDB{Table: "meraki-collector-state"}
	db.Server = serve(t, addr, "/", nil,
		nodePath(t), Tool(t, "node/node_modules/dynalite/cli.js"), "--host", host, "--port", port, "--createTableMs", "0")

	ctx := context.Background()
	client := db.Client()
	_, err = client.CreateTable(ctx, &dynamodb.CreateTableInput{
		TableName:            &db.Table,
		BillingMode:          types.BillingModePayPerRequest,
		AttributeDefinitions: []types.AttributeDefinition{{AttributeName: aws.String("pk"), AttributeType: types.ScalarAttributeTypeS}},
		KeySchema:            []types.KeySchemaElement{{AttributeName: aws.String("pk"), KeyType: types.KeyTypeHash}},
	})
	check(t, err)
	waiter := dynamodb.NewTableExistsWaiter(client, func(o *dynamodb.TableExistsWaiterOptions) {
		o.MinDelay = 10 * time.Millisecond
		o.MaxDelay = 100 * time.Millisecond
	})
	check(t, waiter.Wait(ctx, &dynamodb.DescribeTableInput{TableName: &db.Table}, time.Minute))
	return db
}

// Client returns a client that reads nothing from the environment.
func (db *DynamoDB) Client(options ...func(*dynamodb.Options)) *dynamodb.Client {
	return dynamodb.New(dynamodb.Options{
		Region:       Region,
		BaseEndpoint: &db.URL,
		Credentials:  credentials.NewStaticCredentialsProvider(AccessKeyID, SecretAccessKey, ""),
	}, options...)
}
