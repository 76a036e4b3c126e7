package status

import (
	"context"
	"fmt"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
)

// tableExport is the name under which each stack exports its table's.
var tableExport = regexp.MustCompile(`^meraki-collector:([^:]+):table$`)

// Deployed returns the table of each organization that has a stack in the account and region.
func Deployed(ctx context.Context, cfg aws.Config) (map[string]string, error) {
	tables := map[string]string{}
	pages := cloudformation.NewListExportsPaginator(cloudformation.NewFromConfig(cfg), &cloudformation.ListExportsInput{})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("the stacks could not be listed (%w); check the AWS credentials, and that they allow cloudformation:ListExports", err)
		}
		for _, export := range page.Exports {
			if m := tableExport.FindStringSubmatch(aws.ToString(export.Name)); m != nil {
				tables[m[1]] = aws.ToString(export.Value)
			}
		}
	}
	return tables, nil
}
