AWSTemplateFormatVersion: "2010-09-09"
Description: The state table shared by the Meraki collectors that have an EgressGroup. One for an account and region.

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}]
      KeySchema: [{AttributeName: pk, KeyType: HASH}]
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}

# Collectors import these, which also stops this stack being deleted under them.
Outputs:
  TableName:
    Value: !Ref Table
    Export:
      Name: meraki-collector-fleet:name
  TableArn:
    Value: !GetAtt Table.Arn
    Export:
      Name: meraki-collector-fleet:arn
