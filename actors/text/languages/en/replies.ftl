# Replies in English. Every message also gets $region, the shopper's country code, such as CH.

## Figures and names

number-group = ,
number-decimal = .
money = { $currency } { $amount }
price-from = from { $price }
price-for = for { $price }
price-net = excl. VAT
price-lowest = lowest price of the 30 days before { $price }
price-unknown = price on request
price-reduced = { $price } instead of { $regular }
date =
    { $region ->
        [US] { $month }/{ $day }/{ $year }
        [CA] { $year }-{ $month }-{ $day }
        [CH] { $day }.{ $month }.{ $year }
       *[other] { $day }/{ $month }/{ $year }
    }
and = { $first } and { $last }
or = { $first } or { $last }
axis-size = size
axis-color = colour
axis-variant = version
label-anything = your search
option = { $axis } { $value }

## Lists

list-matches =
    { $count ->
        [one] I found this:
       *[other] I found these:
    }
list-nearest = This comes closest:
list-alternatives = You could have this instead:
list-again = Here is the list again:
list-reduced = Reduced at the moment:
list-line = { $place }. { $product }: { $price }
list-more = There are more.
comparison = Side by side:
comparison-line = { $place }. { $product }: { $price }. { $facts }
comparison-cheapest = { $product } costs { $difference } less.
not-sold = I could not find “{ $label }” in this shop.
not-listed = This shop does not sell “{ $name }”, or no longer does.
unmet-max = I have nothing like that for up to { $max }.
unmet-min = I have nothing like that from { $min }.
unmet-range = I have nothing like that between { $min } and { $max }.
unmet-option = I have nothing like that in { $option }.
unmet-other-option = I have nothing like that in another { $axis }.
unmet-word = I found no exact match for “{ $word }”.
unmet-exclusion = I have nothing like that without “{ $word }”.
unmet-availability = { $label }: all of these are sold out.
nothing-more = That is all I have for this search.
nothing-cheaper = I have nothing cheaper that fits.
nothing-dearer = I have nothing dearer that fits.
later = We will come to { $label } next.
kept-size = I kept size { $size }.
offer-size = Last time your size was { $size }. Shall I use it again?
list-suited = This could suit:
list-bestsellers = Ordered most in the last four weeks:
list-novelties = New in the shop:
unmet-sales = I have no recent orders to tell that by.
unmet-novelty = I cannot tell what is new.

## Answers

remembered = You looked at { $product }.
not-remembered = I cannot find that among the products you looked at. What was it called?
answer-price = { $product } costs { $price }.
answer-prices = { $product } costs { $prices }.
answer-no-price = { $product } has no price at the moment.
answer-tier = From { $quantity } on, each costs { $price }.
answer-coming = { $product } comes out on { $date }, and can be pre-ordered.
answer-in-stock = { $product } is available { $price }.
answer-units = { $product } is available { $price }, with { $units } in stock.
answer-values = Available in { $axis } { $values }.
answer-details = { $product }, { $price }: { $facts }
answer-unstated = The description of { $product } ({ $price }) does not say.
answer-description = It reads: { $facts }
discount = Newsletter subscribers get { $percent } % off { $product } until { $until } at the latest.
discount-after-login = Newsletter subscribers who are logged in get { $percent } % off { $product } until { $until } at the latest.
discount-for-subscriber = As a subscriber, you get { $percent } % off { $product } in the cart, until { $until } at the latest.
discount-applied = The { $percent } % off { $product } is deducted in your cart.
discount-displaced = The discount on { $product } does not apply to this cart, as it cannot be combined with other offers.
discount-not-combined = It lapses where another of the shop’s offers applies to the cart.
discount-gone = The discount “{ $name }” no longer applies to your cart.
discount-for-everyone = There is { $percent } % off { $product } in the cart, until { $until } at the latest.
reduced-elsewhere = Elsewhere in the shop, these are reduced: { $products }.
no-bargain = I cannot change prices, and there is no discount on this at the moment.
confidential = I cannot tell you that. I am glad to help with products, prices and your cart.
price-moved = The price of { $product } has changed from { $from } to { $to }.
sold-out = { $product } is sold out.
no-such-variant = { $product } does not come in { $options }.
other-variants = It is available in { $variants }.
not-for-sale = { $product } cannot be ordered at the moment.
only-left = I have only { $units } of { $product }, so I left the cart as it was.
bad-quantity = You can order between { $min } and { $max }. How many would you like?
bad-quantity-step = You can order between { $min } and { $max }, in steps of { $step }. How many would you like?

## Advice

pick-text = I would take { $product } ({ $price }). Its description says: { $facts }
pick-rating = I would take { $product } ({ $price }). Customers rate it highest, with { $facts }.
pick-sales = I would take { $product } ({ $price }). Of these, it was ordered most in the last four weeks.
pick-cheapest = I would start with { $product } ({ $price }), since it costs least. Tell me what it is for, and I will check the descriptions.
no-pick = Their descriptions do not say.
rating = { $stars } out of 5 stars
answer-rating = Customers give it { $facts }.
reason-cheapest = Lowest price
reason-dearest = Highest price
reason-sales = Ordered lately
reason-novelty = New in the shop
reason-reduced = Reduced from { $regular }
reason-title = Its name fits your search
split-kind = What would you like to look at: { $values }?
split-option = Which { $axis } would you like: { $values }?
split-brand = Do you prefer a brand: { $values }?
split-budget = How much would you like to spend: { $values }?
coming = comes out on { $date }
in-stock = in stock
out-of-stock = sold out

## Shipping

delivery-cart = Shipping for your cart:
delivery-product = Shipping for { $product } on its own:
delivery-general = This is how we ship:
delivery-line = { $method }: { $terms }
delivery-free = free
delivery-free-from = free from { $price }
delivery-on = expected on { $first }
delivery-between = expected between { $first } and { $last }
delivery-release = { $product } comes out on { $date }.
delivery-final = The checkout has the figures for your address.

## Orders, and requests to staff

order = Order { $number } of { $date }: { $state }
order-goods = { $goods }, { $total } in all
order-payment = Payment: { $state }
order-delivery = Delivery ({ $method }): { $state }
order-tracking = Tracking: { $tracking }
order-unknown = I do not find the number { $number } among your orders.
orders-none = I find no order in your account. If you ordered as a guest, the link in your confirmation e-mail leads to it.
orders-log-in = Please log in, and I can see your orders. Without an account, use the link in your confirmation e-mail.
orders-unavailable = I cannot reach your orders just now. Please try again in a moment.
request-passed-on = I have passed your request on to our team.
request-added = Thank you, I have added that for our team.
request-open = Your request is already with our team.
request-order = I have noted order { $number } with it.
request-order-assumed = I take it to be about order { $number }. If not, please choose the right one.
request-order-stands = I cannot change an order myself: it stands until the team confirms the change.
request-contact = Thank you. Our team will get back to you here: { $contact }
request-ask-contact = At which e-mail address or phone number can we reach you?
request-ask-matter = What is it about?
request-ask-both = What is it about, and at which e-mail address or phone number can we reach you?
request-unreachable = The team cannot answer in this chat. You can give me an e-mail address or a phone number at any time.
request-withdrawn = All right, I have withdrawn the request.

## The cart

line-added = I put { $quantity } × { $product } in your cart.
line-set = Your cart now holds { $quantity } × { $product }.
line-removed = I took { $product } out of your cart.
line-refused = The shop did not accept { $product }.
line-corrected = The shop set { $product } to { $actual }, not { $quantity }.
already-in-cart = Your cart already holds { $quantity } × { $product }.
not-in-cart = That is not in your cart.
nothing-to-undo = There is nothing to undo.
cart = Your cart:
cart-line = { $quantity } × { $product }: { $price }
charge-line = { $name }: { $price }
charge-name = { $name }
charge-shipping = Shipping
charge-tax = VAT
cart-empty = Your cart is empty.
total = Total: { $total }.
checkout = You can complete your order at the checkout.
cart-unavailable = I cannot reach your cart just now. Please try again in a moment.
line-short = { $product } in your cart: { $shortage }.
line-short-corrected = { $product }: { $shortage }. The shop has changed your cart.
short-delisted = no longer sold
short-sold-out = sold out
short-only-left = only { $units } left
total-includes = It includes: { $parts }.
total-available = Total of what is available: { $total }.
ask-fit-cart = It cannot be ordered like this. Shall I keep only what is available?
outdated = That question is no longer open.

## Questions

ask-option = Which { $axis } would you like for { $product }: { $values }?
ask-which = Which one do you mean?
ask-what = Which product do you have in mind?
ask-add = Shall I put { $product } in your cart { $price }?
ask-remove = Shall I take { $product } out of your cart?
ask-quantity = Would you like { $quantity } × { $product } in your cart?
ask-swap = Shall I replace { $product } with { $other }?
ask-clear = Shall I empty your cart?
ask-undo = Shall I take back the last change to your cart?
ask-direction = Would you like to switch to { $other }? If not, we will stay with { $current }.
offer-add-on = { $product } goes well with it, { $price }. Would you like that too?
lead-back-cart = { $product } is waiting in your cart.
lead-back-list = Back to { $label }: would you like { $products }?
lead-back-search = Shall we go on with { $label }?

## Everything else

dropped = All right, no { $label }.
farewell = All right. Come back any time!
noted = All right.
greeting = Hello! How can I help?
welcome = You are welcome!
help = I find products, answer questions about them and look after your cart.
help-departments = We have { $departments }, for example.
service-unknown = I cannot help with that myself.
contact = You can reach our team here: { $contact }
no-contact = Please ask the shop's team.
unclear = I am not sure I can help with that. Tell me what you are looking for.
languages = I speak English, German (Deutsch), French (français) and Italian (italiano). Please write in one of these.
offer-help = Try a kind of product, a size or a budget.

## Choices. A client without actions sends the text as the shopper's message.

choice-yes = Yes
choice-no = No
choice-more = Show more
choice-cheaper = Something cheaper
choice-checkout = Checkout
choice-place = Number { $place }
choice-human = Talk to a human
choice-order = Order { $number }
choice-withdraw = No longer needed
choice-recommend = Which do you recommend?
choice-show = Just show me something
choice-up-to = up to { $max }
choice-from = from { $min }
choice-between = { $min } to { $max }

## The note for staff

note-sought = Looked for: { $list }.
note-sizes = Size: { $list }.
note-cart = In the cart: { $list }.
note-open = Not decided: { $list }.
note-ordered = Ordered: { $list }.
note-dropped = Gave up: { $list }.
note-unanswered = Left unanswered: { $list }
note-empty = The shopper named no product.
note-gist = According to the language model: { $gist }
