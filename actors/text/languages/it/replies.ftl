# Replies in Italian. Every message also gets $region, the shopper's country code, such as CH.
# The gender and number of a product or label are unknown, so no word agrees with one or is elided before it.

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
    { $region ->
        [CH] { $currency } { $amount }
        [LI] { $currency } { $amount }
       *[other]
            { $currency ->
                [EUR] { $amount } €
               *[other] { $amount } { $currency }
            }
    }
price-from = a partire da { $price }
price-for = a { $price }
price-reduced = { $price } anziché { $regular }
price-net = IVA esclusa
price-lowest = prezzo più basso dei 30 giorni precedenti { $price }
price-unknown = prezzo su richiesta
date =
    { $region ->
        [IT] { $day }/{ $month }/{ $year }
       *[other] { $day }.{ $month }.{ $year }
    }
and = { $first } e { $last }
or = { $first } o { $last }
label-anything = questa ricerca
axis-size = taglia
axis-color = colore
axis-variant = versione
axis-material = materiale
axis-pattern = motivo
option = { $axis } { $value }

## Lists

list-matches =
    { $count ->
        [one] Ho trovato questo articolo:
       *[other] Ho trovato questi articoli:
    }
list-nearest = Ecco ciò che si avvicina di più:
list-alternatives = In alternativa posso proporle:
list-reduced = Attualmente in offerta:
list-again = Ecco di nuovo l'elenco:
list-line = { $place }. { $product }: { $price }
list-more = Ce ne sono altri.
comparison = A confronto:
comparison-line = { $place }. { $product }: { $price }. { $facts }
comparison-cheapest = Con { $product } risparmia { $difference }.
not-sold = Non ho trovato «{ $label }» in questo negozio.
unmet-max = Fino a { $max } non ho nulla del genere.
unmet-min = A partire da { $min } non ho nulla del genere.
unmet-range = Tra { $min } e { $max } non ho nulla del genere.
unmet-option = In { $option } non ho nulla del genere.
unmet-other-option = Cambiando { $axis } non trovo nulla del genere.
unmet-word = Per «{ $word }» non ho trovato una corrispondenza esatta.
unmet-exclusion = Senza «{ $word }» non ho nulla del genere.
unmet-availability = { $label }: al momento è tutto esaurito.
nothing-more = Per questa ricerca non ho altro.
nothing-cheaper = Non ho nulla di adatto a un prezzo più basso.
nothing-dearer = Non ho nulla di adatto in una fascia di prezzo più alta.
later = Subito dopo ci occupiamo di «{ $label }».
kept-size = Ho mantenuto la taglia { $size }.
offer-size = L'ultima volta ha scelto la taglia { $size }. Va bene anche oggi?
list-suited = Ecco che cosa potrebbe fare al caso suo:
list-bestsellers = Gli articoli più ordinati nelle ultime quattro settimane:
list-novelties = Le novità del negozio:
unmet-sales = Non ho ordini recenti su cui basarmi.
unmet-novelty = Non so dirle che cosa è nuovo.

## Answers

remembered = Aveva guardato { $product }.
not-remembered = Non lo trovo tra gli articoli che ha guardato. Si ricorda il nome?
not-listed = Questo negozio non vende «{ $name }», o non più.
answer-price = L'articolo { $product } costa { $price }.
answer-prices = L'articolo { $product } costa { $prices }.
answer-no-price = Per { $product } al momento non c'è un prezzo.
answer-tier = Da { $quantity } pezzi in su, il prezzo unitario è di { $price }.
answer-coming = Data di uscita di { $product }: { $date }. È già possibile il preordine.
answer-in-stock = L'articolo { $product } è disponibile { $price }.
answer-units = L'articolo { $product } è disponibile { $price }. In magazzino ne abbiamo { $units }.
answer-values = Disponibile in { $axis } { $values }.
answer-details = { $product }, { $price }: { $facts }
answer-unstated = La descrizione di { $product } ({ $price }) non lo specifica.
answer-description = Ecco che cosa dice: { $facts }
discount = Al più tardi fino al { $until } gli iscritti alla newsletter hanno uno sconto su { $product }: { $percent }% in meno.
discount-after-login = Al più tardi fino al { $until } gli iscritti alla newsletter che hanno effettuato l'accesso hanno uno sconto su { $product }: { $percent }% in meno.
discount-for-subscriber = Grazie alla sua iscrizione, al più tardi fino al { $until } ha uno sconto nel carrello su { $product }: { $percent }% in meno.
discount-applied = Lo sconto su { $product } è già detratto nel carrello: { $percent }% in meno.
discount-displaced = Lo sconto su { $product } non vale per questo carrello, perché non è cumulabile con altre offerte.
discount-not-combined = Non vale se al carrello si applica un'altra offerta del negozio.
discount-gone = Lo sconto «{ $name }» non vale più per il carrello.
discount-for-everyone = Al più tardi fino al { $until } c'è uno sconto nel carrello su { $product }: { $percent }% in meno.
reduced-elsewhere = Nel resto del negozio sono in offerta: { $products }.
no-bargain = Non posso modificare i prezzi, e al momento su questo articolo non ci sono sconti.
confidential = Questo non posso dirglielo. La aiuto volentieri con i prodotti, i prezzi e il carrello.
price-moved = Il prezzo di { $product } è passato da { $from } a { $to }.
sold-out = L'articolo { $product } è esaurito.
no-such-variant = L'articolo { $product } non esiste in { $options }.
other-variants = È disponibile in { $variants }.
not-for-sale = Al momento non è possibile ordinare { $product }.
only-left = Di { $product } ne ho solo { $units }, quindi ho lasciato il carrello com'era.
bad-quantity = Può ordinare da { $min } a { $max } pezzi. Quanti ne desidera?
bad-quantity-step = Può ordinare da { $min } a { $max } pezzi, { $step } alla volta. Quanti ne desidera?

## Advice

pick-text = Le consiglio { $product } ({ $price }). La descrizione dice: { $facts }
pick-rating = Le consiglio { $product } ({ $price }). È l'articolo con la valutazione più alta: { $facts }.
pick-sales = Le consiglio { $product } ({ $price }). È l'articolo più ordinato nelle ultime quattro settimane.
pick-cheapest = Io partirei da { $product } ({ $price }), che costa meno. Mi dica a che cosa le serve e controllo le descrizioni.
no-pick = Le descrizioni non lo specificano.
rating = { $stars } stelle su 5
answer-rating = Valutazione dei clienti: { $facts }.
reason-cheapest = Il prezzo più basso
reason-dearest = Il prezzo più alto
reason-sales = Ordinato di recente
reason-novelty = Novità
reason-reduced = In offerta, anziché { $regular }
reason-title = Il nome corrisponde alla ricerca
split-kind = Che cosa le posso mostrare: { $values }?
split-option = Quale { $axis } desidera: { $values }?
split-brand = Ha una marca che preferisce: { $values }?
split-budget = Quanto desidera spendere: { $values }?
coming = data di uscita: { $date }
in-stock = disponibile
out-of-stock = non disponibile

## Shipping

delivery-cart = Spedizione per il suo carrello:
delivery-product = Spedizione del solo articolo { $product }:
delivery-general = Ecco come spediamo:
delivery-line = { $method }: { $terms }
delivery-free = gratis
delivery-free-from = gratis da { $price }
delivery-on = consegna prevista: { $first }
delivery-between = consegna prevista: { $first } – { $last }
delivery-release = Data di uscita di { $product }: { $date }.
delivery-final = Alla cassa trova i dati per il suo indirizzo.

## Orders, and requests to staff

order = Ordine { $number } del { $date }: { $state }
order-goods = { $goods }, in tutto { $total }
order-payment = Pagamento: { $state }
order-delivery = Consegna ({ $method }): { $state }
order-tracking = Tracciamento: { $tracking }
order-unknown = Non trovo il numero { $number } tra i suoi ordini.
orders-none = Non trovo alcun ordine nel suo account. Se ha ordinato come ospite, usi il link nell'e-mail di conferma.
orders-log-in = Acceda al suo account, così posso vedere i suoi ordini. Senza account, usi il link nell'e-mail di conferma.
orders-unavailable = Al momento non riesco ad accedere ai suoi ordini. Riprovi tra poco.
request-passed-on = Ho inoltrato la sua richiesta al nostro team.
request-added = Grazie, l'ho aggiunto per il nostro team.
request-open = La sua richiesta è già dal nostro team.
request-order = Ho indicato l'ordine { $number }.
request-order-assumed = Suppongo che si tratti dell'ordine { $number }. Altrimenti scelga quello giusto.
request-order-stands = Non posso modificare un ordine: resta valido fino alla conferma del team.
request-contact = Grazie. Il nostro team la contatterà qui: { $contact }
request-ask-contact = A quale indirizzo e-mail o numero di telefono possiamo contattarla?
request-ask-matter = Di che cosa si tratta?
request-ask-both = Di che cosa si tratta, e a quale indirizzo e-mail o numero di telefono possiamo contattarla?
request-unreachable = Il team non può rispondere in questa chat. Può darmi un indirizzo e-mail o un numero di telefono in qualsiasi momento.
request-withdrawn = Va bene, ho ritirato la richiesta.

## The cart

line-added = Ho messo nel carrello { $quantity } × { $product }.
line-set = Ora il carrello contiene { $quantity } × { $product }.
line-removed = Ho tolto { $product } dal carrello.
line-refused = Il negozio non ha accettato { $product }.
line-corrected = Per { $product } il negozio ha impostato la quantità { $actual } anziché { $quantity }.
already-in-cart = Il carrello contiene già { $quantity } × { $product }.
not-in-cart = Questo articolo non è nel carrello.
nothing-to-undo = Non c'è nulla da annullare.
cart = Il suo carrello:
cart-line = { $quantity } × { $product }: { $price }
charge-line = { $name }: { $price }
charge-name = { $name }
charge-shipping = Spedizione
charge-tax = IVA
cart-empty = Il suo carrello è vuoto.
total = Totale: { $total }.
checkout = Può concludere l'ordine alla cassa.
cart-unavailable = In questo momento non riesco ad accedere al carrello. Riprovi tra poco, per favore.
line-short = { $product }, nel suo carrello: { $shortage }.
line-short-corrected = { $product }: { $shortage }. Il negozio ha modificato il carrello.
short-delisted = non più in vendita
short-sold-out = articolo esaurito
short-only-left = in magazzino solo { $units }
total-includes = Comprende: { $parts }.
total-available = Totale di ciò che è disponibile: { $total }.
ask-fit-cart = Così non si può ordinare. Tengo solo ciò che è disponibile?
outdated = Questa domanda non è più aperta.

## Questions

ask-option = Quale { $axis } desidera per { $product }: { $values }?
ask-which = Quale intende?
ask-what = Quale prodotto ha in mente?
ask-add = Metto nel carrello { $product } { $price }?
ask-remove = Tolgo { $product } dal carrello?
ask-clear = Svuoto il carrello?
ask-undo = Annullo l'ultima modifica al carrello?
ask-quantity = Desidera { $quantity } × { $product } nel carrello?
ask-swap = Sostituisco { $product } con { $other }?
ask-direction = Vuole passare a «{ $other }»? Altrimenti continuiamo con «{ $current }».
offer-add-on = In abbinamento le consiglio { $product }, { $price }. Aggiungo anche questo articolo?
lead-back-cart = Nel carrello ha ancora { $product }.
lead-back-list = Torniamo a «{ $label }»: desidera { $products }?
lead-back-search = Continuiamo con «{ $label }»?

## Everything else

dropped = Va bene, lasciamo stare «{ $label }».
farewell = Va bene. Torni a trovarci quando vuole!
noted = Va bene.
greeting = Buongiorno! Come posso aiutarla?
welcome = Prego, è un piacere!
help = Cerco i prodotti per lei, rispondo alle sue domande e mi occupo del carrello.
help-departments = Abbiamo per esempio { $departments }.
service-unknown = In questo purtroppo non posso aiutarla io.
contact = Può contattare il nostro team qui: { $contact }
no-contact = Si rivolga al personale del negozio, per favore.
unclear = Non so se posso aiutarla in questo. Mi dica che cosa sta cercando.
languages = Parlo italiano, tedesco (Deutsch), francese (français) e inglese (English). Mi scriva in una di queste lingue.
offer-help = Provi con un tipo di prodotto, una taglia o un budget.

## Choices. A client without actions sends the text as the shopper's message.

choice-yes = Sì
choice-no = No
choice-more = Mostra altri
choice-cheaper = Qualcosa di più economico
choice-checkout = Vai alla cassa
choice-place = Numero { $place }
choice-human = Parla con una persona
choice-order = Ordine { $number }
choice-withdraw = Non serve più
choice-recommend = Quale mi consiglia?
choice-show = Mostra qualche idea
choice-up-to = fino a { $max }
choice-from = da { $min }
choice-between = da { $min } a { $max }

## The note for staff

note-sought = Ha cercato: { $list }.
note-sizes = Taglia: { $list }.
note-cart = Nel carrello: { $list }.
note-open = Ancora da decidere: { $list }.
note-ordered = Ha ordinato: { $list }.
note-dropped = Ha rinunciato a: { $list }.
note-unanswered = Senza risposta: { $list }
note-empty = Non è stato indicato alcun prodotto.
note-gist = Secondo il modello linguistico: { $gist }
