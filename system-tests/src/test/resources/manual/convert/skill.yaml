version: 1.2.0
entry: scripts/convert.py
parameters:
  type: object
  properties:
    amount: {type: number}
  required: [amount]
timeout: 10s
smoke: python3 -c "import decimal"
