#!/usr/bin/env bash
# MailDev with a few messages in its inbox. It needs no sign-in.
source "$(dirname "$0")/../support/launch.sh"

install_npm maildev
mkdir "$state/mail"

message() {
  printf '%s\r\n' "From: $2" 'To: reader@example.com' "Subject: $3" "Date: $1 Mar 2022 09:00:00 +0000" \
    'Content-Type: text/html' '' "<p>$4</p>" > "$state/mail/message$1.eml"
}
message 1 shop@example.com 'Your order has shipped' 'Parcel 4471 arrives on Friday.'
message 2 billing@example.com 'Invoice for March' 'The total is 42 euros.'
message 3 accounts@example.com 'Reset your password' 'Your code is 918273.'
message 4 news@example.com 'Spring newsletter' 'The garden opens in April.'
message 5 billing@example.com 'Payment received' 'Thank you for paying.'

serve "$installed/node_modules/.bin/maildev" --ip 127.0.0.1 --smtp "$(spare_port)" \
  --web-ip 127.0.0.1 --web "$port" --mail-directory "$state/mail"
