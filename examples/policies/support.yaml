# A support agent for one customer at a time. The application passes
# context={"customer_email": ..., "order_ids": [...]} with each call. Test it with:
#   toolcustoms eval --policy support.yaml support.cases.jsonl
version: 1
unlisted: block

tools:
  search_help: {}

  "*_order":
    args:
      order_id: {one_of: {context: order_ids}}

  cancel_order:
    decision: ask

  refund_order:
    unlisted_args: block
    args:
      order_id: {}
      currency: {one_of: [EUR, USD]}
      amount:
        - {max: 500, otherwise: ask}
        - {min: 0.01, max: 10000}

  send_email:
    args:
      to: {one_of: {context: customer_email}}
      cc: {domains: [example.com]}
      bcc: {domains: [example.com]}
      attachments[*].path: {within: [/srv/support/public]}
