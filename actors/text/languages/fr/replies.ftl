# Replies in French. Every message also gets $region, the shopper's country code, such as CH.
# A name or a label has no known gender, number or first sound, so nothing agrees with it and no "de" leads to it.
# The spaces before : ? ! % and inside « » are no-break spaces.

## Figures and names

number-group =
    { $region ->
        [CH] '
        [LI] '
       *[other] {"\u00A0"}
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
price-from = dès { $price }
price-for = à { $price }
price-net = hors TVA
price-lowest = prix le plus bas des 30 jours précédents { $price }
price-unknown = prix sur demande
price-reduced = { $price } au lieu de { $regular }
date =
    { $region ->
        [CH] { $day }.{ $month }.{ $year }
        [LI] { $day }.{ $month }.{ $year }
       *[other] { $day }/{ $month }/{ $year }
    }
and = { $first } et { $last }
or = { $first } ou { $last }
axis-size = taille
axis-color = couleur
axis-variant = version
label-anything = votre recherche
axis-material = matière
axis-pattern = motif
option = { $axis } { $value }

## Lists

list-matches = Voici ce que j'ai trouvé :
list-nearest = Voici ce qui s'en rapproche le plus :
list-alternatives = À la place, je peux vous proposer :
list-again = Voici à nouveau la liste :
list-reduced = Voici nos prix réduits du moment :
list-line = { $place }. { $product } : { $price }
list-more = Il y en a d'autres.
comparison = En comparaison :
comparison-line = { $place }. { $product } : { $price }. { $facts }
comparison-cheapest = Avec { $product }, vous payez { $difference } de moins.
not-sold = Je n'ai pas trouvé « { $label } » dans cette boutique.
not-listed = Cette boutique ne vend pas, ou plus, « { $name } ».
unmet-max = Je n'ai rien de tel jusqu'à { $max }.
unmet-min = Je n'ai rien de tel à partir de { $min }.
unmet-range = Je n'ai rien de tel entre { $min } et { $max }.
unmet-option = Je n'ai rien de tel en { $option }.
unmet-other-option = Côté { $axis }, je n'ai rien d'autre qui corresponde.
unmet-word = Je n'ai pas de résultat exact pour « { $word } ».
unmet-exclusion = Je n'ai rien de tel sans « { $word } ».
unmet-availability = { $label } : tout est épuisé pour le moment.
nothing-more = C'est tout ce que j'ai pour cette recherche.
nothing-cheaper = Je n'ai rien de moins cher qui corresponde.
nothing-dearer = Je n'ai rien de plus cher qui corresponde.
later = Nous passerons ensuite à votre recherche « { $label } ».
kept-size = J'ai gardé la taille { $size }.
offer-size = La dernière fois, votre taille était { $size }. Je reprends la même ?
list-suited = Voici ce qui pourrait vous convenir :
list-bestsellers = Les articles les plus commandés ces quatre dernières semaines :
list-novelties = Les nouveautés de la boutique :
unmet-sales = Je n'ai pas de commandes récentes pour vous le dire.
unmet-novelty = Je ne peux pas vous dire ce qui est nouveau.

## Answers

remembered = Vous aviez regardé { $product }.
not-remembered = Je ne retrouve pas cet article parmi ceux que vous avez regardés. Vous souvenez-vous de son nom ?
answer-price = L'article { $product } coûte { $price }.
answer-prices = L'article { $product } coûte { $prices }.
answer-no-price = L'article { $product } n'a pas de prix pour le moment.
answer-tier = Dès { $quantity } pièces, l'unité coûte { $price }.
answer-coming = L'article { $product } sort le { $date } et peut être précommandé.
answer-in-stock = L'article { $product } est disponible { $price }.
answer-units = L'article { $product } est disponible { $price }. Nous en avons { $units } en stock.
answer-values = Disponible en { $axis } { $values }.
answer-details = { $product }, { $price } : { $facts }
answer-unstated = La description de l'article { $product } ({ $price }) ne le précise pas.
answer-description = Elle indique : { $facts }
discount = Les abonnés à la newsletter ont { $percent } % de réduction sur { $product } jusqu'au { $until } au plus tard.
discount-after-login = Les abonnés à la newsletter connectés à leur compte ont { $percent } % de réduction sur { $product } jusqu'au { $until } au plus tard.
discount-for-subscriber = Grâce à votre abonnement, vous avez { $percent } % de réduction sur { $product } dans le panier, jusqu'au { $until } au plus tard.
discount-applied = La réduction de { $percent } % sur { $product } est déduite dans le panier.
discount-displaced = La réduction sur { $product } ne s'applique pas à ce panier, car elle n'est pas cumulable avec d'autres offres.
discount-not-combined = Elle ne s'applique pas si une autre offre de la boutique vaut pour le panier.
discount-gone = La réduction « { $name } » ne s'applique plus au panier.
discount-for-everyone = Il y a { $percent } % de réduction sur { $product } dans le panier, jusqu'au { $until } au plus tard.
reduced-elsewhere = Ailleurs dans la boutique, ces articles sont à prix réduit : { $products }.
no-bargain = Je ne peux pas modifier les prix, et il n'y a pas de réduction sur cet article en ce moment.
confidential = Je ne peux pas vous le dire. Je vous aide volontiers pour les produits, les prix et votre panier.
price-moved = Le prix de l'article { $product } est passé de { $from } à { $to }.
sold-out = L'article { $product } est épuisé.
no-such-variant = L'article { $product } n'existe pas en { $options }.
other-variants = Il est disponible en { $variants }.
not-for-sale = Il n'est pas possible de commander { $product } pour le moment.
only-left = { $product } : il ne m'en reste que { $units }. Je n'ai donc pas modifié votre panier.
bad-quantity = Vous pouvez en commander entre { $min } et { $max }. Combien en souhaitez-vous ?
bad-quantity-step = Vous pouvez en commander entre { $min } et { $max }, par lots de { $step }. Combien en souhaitez-vous ?

## Advice

pick-text = Je vous conseille { $product } ({ $price }). La description indique : { $facts }
pick-rating = Je vous conseille { $product } ({ $price }). C'est l'article le mieux noté, avec { $facts }.
pick-sales = Je vous conseille { $product } ({ $price }). C'est l'article le plus commandé de ces quatre dernières semaines.
pick-cheapest = Je commencerais par { $product } ({ $price }), l'article le moins cher. Dites-moi pour quel usage, et je vérifie dans les descriptions.
no-pick = Les descriptions ne le précisent pas.
rating = { $stars } étoiles sur 5
answer-rating = Note des clients : { $facts }.
reason-cheapest = Le prix le plus bas
reason-dearest = Le prix le plus élevé
reason-sales = Commandé récemment
reason-novelty = Nouveau dans la boutique
reason-reduced = Prix réduit, au lieu de { $regular }
reason-title = Son nom correspond à votre recherche
split-kind = Que souhaitez-vous voir : { $values } ?
split-option = Que souhaitez-vous comme { $axis } : { $values } ?
split-brand = Avez-vous une marque préférée : { $values } ?
split-budget = Quel est votre budget : { $values } ?
coming = sortie le { $date }
in-stock = en stock
out-of-stock = en rupture de stock

## Shipping

delivery-cart = Livraison de votre panier :
delivery-product = Livraison de l'article { $product } seul :
delivery-general = Voici nos modes de livraison :
delivery-line = { $method } : { $terms }
delivery-free = sans frais
delivery-free-from = sans frais dès { $price }
delivery-on = arrivée prévue le { $first }
delivery-between = arrivée prévue entre le { $first } et le { $last }
delivery-release = L'article { $product } sort le { $date }.
delivery-final = Vous verrez à la caisse ce qui vaut pour votre adresse.

## Orders, and requests to staff

order = Commande { $number } du { $date } : { $state }
order-goods = { $goods }, au total { $total }
order-payment = Paiement : { $state }
order-delivery = Livraison ({ $method }) : { $state }
order-tracking = Suivi : { $tracking }
order-unknown = Je ne trouve pas le numéro { $number } parmi vos commandes.
orders-none = Je ne trouve aucune commande dans votre compte. Si vous avez commandé sans compte, le lien de l'e-mail de confirmation y mène.
orders-log-in = Connectez-vous pour que je voie vos commandes. Sans compte, utilisez le lien de votre e-mail de confirmation.
orders-unavailable = Je n'ai pas accès à vos commandes pour le moment. Veuillez réessayer dans un instant.
request-passed-on = J'ai transmis votre demande à notre équipe.
request-added = Merci, je l'ai ajouté pour notre équipe.
request-open = Votre demande est déjà chez notre équipe.
request-order = J'y ai noté la commande { $number }.
request-order-assumed = Je suppose qu'il s'agit de la commande { $number }. Sinon, choisissez la bonne.
request-order-stands = Je ne peux pas modifier une commande moi-même : elle reste valable jusqu'à la confirmation de l'équipe.
request-contact = Merci. Notre équipe vous répondra ici : { $contact }
request-ask-contact = À quelle adresse e-mail ou à quel numéro de téléphone pouvons-nous vous joindre ?
request-ask-matter = De quoi s'agit-il ?
request-ask-both = De quoi s'agit-il, et à quelle adresse e-mail ou à quel numéro de téléphone pouvons-nous vous joindre ?
request-unreachable = L'équipe ne peut pas répondre dans ce chat. Vous pouvez à tout moment me donner une adresse e-mail ou un numéro de téléphone.
request-withdrawn = D'accord, j'ai retiré la demande.

## The cart

line-added = J'ai ajouté { $quantity } × { $product } à votre panier.
line-set = Votre panier contient maintenant { $quantity } × { $product }.
line-removed = J'ai retiré { $product } de votre panier.
line-refused = La boutique n'a pas accepté { $product }.
line-corrected = Pour { $product }, la boutique a fixé la quantité à { $actual } au lieu de { $quantity }.
already-in-cart = Votre panier contient déjà { $quantity } × { $product }.
not-in-cart = Cet article n'est pas dans votre panier.
nothing-to-undo = Il n'y a rien à annuler.
cart = Votre panier :
cart-line = { $quantity } × { $product } : { $price }
charge-line = { $name } : { $price }
charge-name = { $name }
charge-shipping = Livraison
charge-tax = TVA
cart-empty = Votre panier est vide.
total = Total : { $total }.
checkout = Vous pouvez finaliser votre commande à la caisse.
cart-unavailable = Je n'ai pas accès à votre panier pour le moment. Merci de réessayer dans un instant.
line-short = { $product }, dans votre panier : { $shortage }.
line-short-corrected = { $product } : { $shortage }. La boutique a modifié votre panier.
short-delisted = article retiré de la vente
short-sold-out = article épuisé
short-only-left = il n'en reste que { $units }
total-includes = Y compris : { $parts }.
total-available = Total de ce qui est disponible : { $total }.
ask-fit-cart = Ce panier ne peut pas être commandé tel quel. Voulez-vous que je garde seulement ce qui est disponible ?
outdated = Cette question n'est plus d'actualité.

## Questions

ask-option = Pour { $product }, que souhaitez-vous comme { $axis } : { $values } ?
ask-which = De quel article parlez-vous ?
ask-what = À quel produit pensez-vous ?
ask-add = Souhaitez-vous que j'ajoute { $product } à votre panier, { $price } ?
ask-remove = Souhaitez-vous que je retire { $product } de votre panier ?
ask-quantity = Souhaitez-vous { $quantity } × { $product } dans votre panier ?
ask-swap = Souhaitez-vous que je remplace { $product } par { $other } ?
ask-clear = Voulez-vous que je vide votre panier ?
ask-undo = Voulez-vous que j’annule la dernière modification de votre panier ?
ask-direction = Souhaitez-vous passer à la recherche « { $other } » ? Sinon, nous continuons avec « { $current } ».
offer-add-on = Pour aller avec, je vous propose { $product }, { $price }. Souhaitez-vous aussi cet article ?
lead-back-cart = L'article { $product } vous attend dans votre panier.
lead-back-list = Revenons à votre recherche « { $label } » : souhaitez-vous { $products } ?
lead-back-search = Reprenons-nous votre recherche « { $label } » ?

## Everything else

dropped = Entendu, je laisse de côté « { $label } ».
farewell = Entendu. Au plaisir de vous revoir !
noted = Entendu.
greeting = Bonjour ! Comment puis-je vous aider ?
welcome = Avec plaisir !
help = Je trouve des produits, je réponds à vos questions à leur sujet et je m'occupe de votre panier.
help-departments = Nous avons par exemple : { $departments }.
service-unknown = Je ne peux pas répondre à cette question.
contact = Vous pouvez joindre notre équipe ici : { $contact }
no-contact = Merci de vous adresser à l'équipe de la boutique.
unclear = Je ne sais pas si je peux vous aider sur ce point. Dites-moi ce que vous cherchez.
languages = Je parle français, allemand (Deutsch), anglais (English) et italien (italiano). Please write in one of these languages.
offer-help = Indiquez-moi par exemple un type de produit, une taille ou un budget.

## Choices. A client without actions sends the text as the shopper's message.

choice-yes = Oui
choice-no = Non
choice-more = Voir plus
choice-cheaper = Moins cher
choice-checkout = Passer à la caisse
choice-place = Numéro { $place }
choice-human = Parler à un conseiller
choice-order = Commande { $number }
choice-withdraw = Ce n'est plus nécessaire
choice-recommend = Lequel me conseillez-vous ?
choice-show = Voir des idées
choice-up-to = jusqu'à { $max }
choice-from = dès { $min }
choice-between = de { $min } à { $max }

## The note for staff

note-sought = Recherche : { $list }.
note-sizes = Taille : { $list }.
note-cart = Dans le panier : { $list }.
note-open = En suspens : { $list }.
note-ordered = Commande : { $list }.
note-dropped = Abandon : { $list }.
note-unanswered = Sans réponse : { $list }
note-empty = La personne n'a mentionné aucun produit.
note-gist = Selon le modèle de langage : { $gist }
