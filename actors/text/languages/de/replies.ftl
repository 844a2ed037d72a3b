# Replies in German. Every message also gets $region, the shopper's country code, such as CH.

## Figures and names

number-group =
    { $region ->
        [CH] '
        [LI] '
       *[other] {"."}
    }
number-decimal =
    { $region ->
        [CH] {"."}
        [LI] {"."}
       *[other] ,
    }
money =
    { $currency ->
        [EUR] { $amount } €
       *[other] { $currency } { $amount }
    }
price-from = ab { $price }
price-for = für { $price }
price-net = zzgl. MwSt.
price-lowest = tiefster Preis der 30 Tage davor { $price }
price-unknown = Preis auf Anfrage
price-reduced = { $price } statt { $regular }
date = { $day }.{ $month }.{ $year }
and = { $first } und { $last }
or = { $first } oder { $last }
sharp-s =
    { $region ->
        [CH] ss
        [LI] ss
       *[other] ß
    }
axis-size = Grö{ sharp-s }e
axis-color = Farbe
axis-variant = Ausführung
label-anything = Ihre Suche
axis-material = Material
axis-pattern = Muster
option = { $axis } { $value }

## Lists

list-matches = Das habe ich gefunden:
list-nearest = Am nächsten kommt:
list-alternatives = Stattdessen hätte ich:
list-again = Hier ist die Auswahl noch einmal:
list-reduced = Das ist zurzeit reduziert:
list-line = { $place }. { $product }: { $price }
list-more = Es gibt noch weitere.
comparison = Im Vergleich:
comparison-line = { $place }. { $product }: { $price }. { $facts }
comparison-cheapest = { $product } kostet { $difference } weniger.
not-sold = «{ $label }» habe ich in diesem Shop nicht gefunden.
not-listed = «{ $name }» führt dieser Shop nicht oder nicht mehr.
unmet-max = Bis { $max } habe ich nichts Passendes.
unmet-min = Ab { $min } habe ich nichts Passendes.
unmet-range = Zwischen { $min } und { $max } habe ich nichts Passendes.
unmet-option = In { $option } habe ich nichts Passendes.
unmet-other-option = Mit anderer { $axis } habe ich nichts Passendes.
unmet-word = Zu «{ $word }» habe ich keinen genauen Treffer.
unmet-exclusion = Ohne «{ $word }» habe ich nichts Passendes.
unmet-availability = { $label }: Davon ist zurzeit alles ausverkauft.
nothing-more = Mehr habe ich zu dieser Suche nicht.
nothing-cheaper = Etwas Günstigeres, das passt, habe ich nicht.
nothing-dearer = Etwas Teureres, das passt, habe ich nicht.
later = Danach kümmern wir uns um { $label }.
kept-size = Ich bleibe bei { axis-size } { $size }.
offer-size = Letztes Mal hatten Sie { axis-size } { $size }. Soll ich sie wieder nehmen?
list-suited = Das könnte passen:
list-bestsellers = In den letzten vier Wochen am meisten bestellt:
list-novelties = Neu im Shop:
unmet-sales = Dazu habe ich keine Bestellungen aus letzter Zeit.
unmet-novelty = Was neu ist, kann ich nicht sagen.

## Answers

remembered = Sie hatten sich { $product } angesehen.
not-remembered = Unter den Produkten, die Sie angesehen haben, finde ich das nicht. Wissen Sie den Namen noch?
answer-price = { $product } kostet { $price }.
answer-prices = { $product } kostet { $prices }.
answer-no-price = { $product } hat zurzeit keinen Preis.
answer-tier = Ab { $quantity } Stück je { $price }.
answer-coming = { $product } erscheint am { $date } und lässt sich schon vorbestellen.
answer-in-stock = { $product } ist { $price } erhältlich.
answer-units = { $product } ist { $price } erhältlich, { $units } Stück sind an Lager.
answer-values = Verfügbar in { $axis } { $values }.
answer-details = { $product }, { $price }: { $facts }
answer-unstated = Dazu sagt die Beschreibung von { $product } ({ $price }) nichts.
answer-description = Dort steht: { $facts }
discount = Mit der Anmeldung zum Newsletter erhalten Sie { $percent } % Rabatt auf { $product }, längstens bis { $until }.
discount-after-login = Mit Login und bestätigtem Newsletter-Abo gibt es { $percent } % Rabatt auf { $product }, längstens bis { $until }.
discount-for-subscriber = Dank Ihrem Newsletter-Abo gibt es im Warenkorb { $percent } % Rabatt auf { $product }, längstens bis { $until }.
discount-applied = Die { $percent } % Rabatt auf { $product } sind im Warenkorb abgezogen.
discount-displaced = Der Rabatt auf { $product } gilt für diesen Warenkorb nicht, da er sich nicht mit anderen Aktionen kombinieren lässt.
discount-not-combined = Gilt im Warenkorb eine andere Aktion des Shops, entfällt er.
discount-gone = Der Rabatt «{ $name }» gilt für den Warenkorb nicht mehr.
discount-for-everyone = Auf { $product } gibt es im Warenkorb { $percent } % Rabatt, längstens bis { $until }.
reduced-elsewhere = Im übrigen Sortiment ist reduziert: { $products }.
no-bargain = Preise kann ich nicht ändern, und einen Rabatt gibt es darauf zurzeit nicht.
confidential = Dazu kann ich nichts sagen. Bei Produkten, Preisen und Ihrem Warenkorb helfe ich gern.
price-moved = Der Preis von { $product } hat sich von { $from } auf { $to } geändert.
sold-out = { $product } ist leider ausverkauft.
no-such-variant = { $product } gibt es nicht in { $options }.
other-variants = Erhältlich ist: { $variants }.
not-for-sale = { $product } lässt sich zurzeit nicht bestellen.
only-left = Von { $product } habe ich nur noch { $units } Stück. Der Warenkorb bleibt, wie er war.
bad-quantity = Bestellen lassen sich { $min } bis { $max } Stück. Wie viele möchten Sie?
bad-quantity-step = Bestellen lassen sich { $min } bis { $max } Stück, in Schritten von { $step }. Wie viele möchten Sie?

## Advice

pick-text = Ich würde { $product } ({ $price }) nehmen. In der Beschreibung steht: { $facts }
pick-rating = Ich würde { $product } ({ $price }) nehmen. Es ist am besten bewertet, mit { $facts }.
pick-sales = Ich würde { $product } ({ $price }) nehmen. Es wurde in den letzten vier Wochen am meisten bestellt.
pick-cheapest = Ich würde mit { $product } ({ $price }) anfangen, das kostet am wenigsten. Sagen Sie mir, wofür es ist, dann prüfe ich die Beschreibungen.
no-pick = Dazu sagen die Beschreibungen nichts.
rating = { $stars } von 5 Sternen
answer-rating = Bewertet mit { $facts }.
reason-cheapest = Am günstigsten
reason-dearest = Am teuersten
reason-sales = Kürzlich bestellt
reason-novelty = Neu im Shop
reason-reduced = Reduziert, statt { $regular }
reason-title = Der Name passt zur Suche
split-kind = Was möchten Sie sich ansehen: { $values }?
split-option = { $axis }: Möchten Sie { $values }?
split-brand = Haben Sie eine Lieblingsmarke: { $values }?
split-budget = Wie viel möchten Sie ausgeben: { $values }?
coming = erscheint am { $date }
in-stock = lieferbar
out-of-stock = ausverkauft

## Shipping

delivery-cart = Versand für Ihren Warenkorb:
delivery-product = Versand für { $product } allein:
delivery-general = So liefern wir:
delivery-line = { $method }: { $terms }
delivery-free = kostenlos
delivery-free-from = kostenlos ab { $price }
delivery-on = voraussichtlich am { $first }
delivery-between = voraussichtlich zwischen { $first } und { $last }
delivery-release = { $product } erscheint am { $date }.
delivery-final = Die Angaben für Ihre Adresse stehen an der Kasse.

## Orders, and requests to staff

order = Bestellung { $number } vom { $date }: { $state }
order-goods = { $goods }, zusammen { $total }
order-payment = Zahlung: { $state }
order-delivery = Lieferung ({ $method }): { $state }
order-tracking = Sendungsverfolgung: { $tracking }
order-unknown = Unter Ihren Bestellungen finde ich die Nummer { $number } nicht.
orders-none = In Ihrem Konto finde ich keine Bestellung. Haben Sie als Gast bestellt, führt der Link in der Bestellbestätigung hin.
orders-log-in = Bitte melden Sie sich an, dann sehe ich Ihre Bestellungen. Ohne Konto führt der Link in der Bestellbestätigung per E-Mail hin.
orders-unavailable = Ich erreiche Ihre Bestellungen gerade nicht. Bitte versuchen Sie es gleich noch einmal.
request-passed-on = Ich habe Ihr Anliegen an unser Team weitergegeben.
request-added = Danke, das habe ich für unser Team ergänzt.
request-open = Ihr Anliegen liegt schon bei unserem Team.
request-order = Die Bestellung { $number } habe ich dazu vermerkt.
request-order-assumed = Ich nehme an, es geht um die Bestellung { $number }. Sonst wählen Sie bitte die richtige.
request-order-stands = Ich selbst kann keine Bestellung ändern: Bis das Team es bestätigt, gilt sie weiter.
request-contact = Danke. Unser Team meldet sich hier bei Ihnen: { $contact }
request-ask-contact = Unter welcher E-Mail-Adresse oder Telefonnummer erreichen wir Sie?
request-ask-matter = Worum geht es?
request-ask-both = Worum geht es, und unter welcher E-Mail-Adresse oder Telefonnummer erreichen wir Sie?
request-unreachable = In diesem Chat kann das Team nicht antworten. Sie können mir jederzeit eine E-Mail-Adresse oder Telefonnummer nennen.
request-withdrawn = Gut, ich habe das Anliegen zurückgezogen.

## The cart

line-added = Ich habe { $quantity } × { $product } in den Warenkorb gelegt.
line-set = Im Warenkorb: jetzt { $quantity } × { $product }.
line-removed = Ich habe { $product } aus dem Warenkorb genommen.
line-refused = Der Shop hat { $product } nicht angenommen.
line-corrected = Der Shop hat { $product } auf { $actual } statt { $quantity } gesetzt.
already-in-cart = Sie haben schon { $quantity } × { $product } im Warenkorb.
not-in-cart = Das liegt nicht in Ihrem Warenkorb.
nothing-to-undo = Es gibt nichts rückgängig zu machen.
cart = Ihr Warenkorb:
cart-line = { $quantity } × { $product }: { $price }
charge-line = { $name }: { $price }
charge-name = { $name }
charge-shipping = Versand
charge-tax = MwSt.
cart-empty = Ihr Warenkorb ist leer.
total =
    { $region ->
        [CH] Total
       *[other] Summe
    }: { $total }.
checkout = An der Kasse können Sie die Bestellung abschlie{ sharp-s }en.
cart-unavailable = Ich erreiche Ihren Warenkorb gerade nicht. Bitte versuchen Sie es gleich noch einmal.
line-short = { $product } in Ihrem Warenkorb: { $shortage }.
line-short-corrected = { $product }: { $shortage }. Der Shop hat Ihren Warenkorb angepasst.
short-delisted = nicht mehr im Sortiment
short-sold-out = ausverkauft
short-only-left = nur noch { $units } Stück
total-includes = Darin: { $parts }.
total-available = Was lieferbar ist, kostet zusammen { $total }.
ask-fit-cart = So lässt sich das nicht bestellen. Soll ich nur behalten, was lieferbar ist?
outdated = Diese Frage ist nicht mehr offen.

## Questions

ask-option = { $product }, { $axis }: Möchten Sie { $values }?
ask-which = Welches Produkt meinen Sie?
ask-what = An welches Produkt denken Sie?
ask-add = Soll ich { $product } { $price } in den Warenkorb legen?
ask-remove = Soll ich { $product } aus dem Warenkorb nehmen?
ask-quantity = Möchten Sie { $quantity } × { $product } im Warenkorb haben?
ask-swap = Soll ich { $product } durch { $other } ersetzen?
ask-clear = Soll ich Ihren Warenkorb leeren?
ask-undo = Soll ich die letzte Änderung am Warenkorb zurücknehmen?
ask-direction = Möchten Sie lieber { $other } ansehen? Sonst bleiben wir beim Thema { $current }.
offer-add-on = Dazu passt { $product } { $price }. Möchten Sie das auch?
lead-back-cart = { $product } liegt in Ihrem Warenkorb bereit.
lead-back-list = Zurück zum Thema { $label }: Möchten Sie { $products }?
lead-back-search = Machen wir mit dem Thema { $label } weiter?

## Everything else

dropped = Gut, { $label } lassen wir.
farewell = Alles klar. Bis zum nächsten Mal!
noted = Alles klar.
greeting =
    { $region ->
        [CH] Grüezi!
       *[other] Guten Tag!
    } Wie kann ich helfen?
welcome = Gern geschehen!
help = Ich finde Produkte, beantworte Fragen dazu und kümmere mich um Ihren Warenkorb.
help-departments = Wir führen zum Beispiel { $departments }.
service-unknown = Dabei kann ich selbst leider nicht helfen.
contact = Unser Team erreichen Sie hier: { $contact }
no-contact = Bitte wenden Sie sich an das Team des Shops.
unclear = Da kann ich leider nicht weiterhelfen. Sagen Sie mir, was Sie suchen.
languages = Ich spreche Deutsch, Englisch (English), Französisch (français) und Italienisch (italiano). Please write in one of these languages.
offer-help = Nennen Sie mir zum Beispiel eine Produktart, eine { axis-size } oder ein Budget.

## Choices. A client without actions sends the text as the shopper's message.

choice-yes = Ja
choice-no = Nein
choice-more = Mehr anzeigen
choice-cheaper = Etwas Günstigeres
choice-checkout = Zur Kasse
choice-place = Nummer { $place }
choice-human = Mit einem Menschen sprechen
choice-order = Bestellung { $number }
choice-withdraw = Hat sich erledigt
choice-recommend = Was ist die beste Wahl?
choice-show = Einfach etwas zeigen
choice-up-to = bis { $max }
choice-from = ab { $min }
choice-between = { $min } bis { $max }

## The note for staff

note-sought = Gesucht: { $list }.
note-sizes = { axis-size }: { $list }.
note-cart = Im Warenkorb: { $list }.
note-open = Noch offen: { $list }.
note-ordered = Bestellt: { $list }.
note-dropped = Aufgegeben: { $list }.
note-unanswered = Unbeantwortet: { $list }
note-empty = Es wurde kein Produkt genannt.
note-gist = Laut Sprachmodell: { $gist }
