/** How shops promise that stock will return, and offer to tell of it. */
import { anywhere } from './word-lists.ts';

/** "Notify me", of whatever. */
export const NOTIFY = anywhere(
  '(?:notify|e-?mail|alert|tell|text|remind) me, let me know, get notified, keep me (?:posted|updated|informed), (?:stock|restock) (?:alert|notification)',
  'wait(?:ing)? ?list, benachrichtig\\S*, informier\\S* (?:sie )?mich, mich informieren, erinner\\S*, bei verfügbarkeit, warteliste',
  "(?:m['’]|me |être )(?:préven|avert|alert|inform|notifi)\\S*, (?:préven|avert|alert|inform)\\S*-moi, av[ií]s[ae]\\S*me, avisar, me avise, notif[ií]\\S*me",
  'avvis[ae]\\S*mi, (?:mail|informeer|waarschuw) mij?, (?:houd?|breng) (?:me|mij) op de hoogte, laat het (?:me|mij) weten, (?:stuur|geef) (?:me|mij) een, voorraadmelding',
  'powiadom\\S*, hl[ií]d(?:at|ací|ej)\\S*, upozorn\\S+, (?:po)?strážiť, értesít\\S*, anun[tțţ][aă]\\S*, alert[aă] stoc, obav(?:ij)?esti\\S*, obvesti\\S*',
  'haber ver\\S*, ειδοπο[ιί]\\S+, ενημ[εέ]ρ[ωώ]σ\\S+ με, meddela mig, bevaka\\S*, (?:giv|gi) me?i?g (?:besked|beskjed), få (?:besked|beskjed), varsle meg, ilmoita\\S*',
  'pranešti\\S*, praneškite, paziņo\\S+, teavita\\S*, сообщит[ье], уведом\\S+, повідом\\S+, сповіст\\S+, извести ме',
  '[到补][货貨](?:通知|提醒), 貨到通知, 通知我, 入荷(?:を?お知らせ|通知|連絡|メール), お知らせを受け取る, 입고 ?알림, 알림 ?(?:신청|받기)',
  'báo (?:cho tôi|khi), beri ?tahu saya, ingatkan saya, แจ้งเตือน, [أا](?:علمني|بلغني|خبرني), نبهني, خبرم کن, (?:עדכנו|הודיעו) (?:אותי|לי)',
);

/** A price alert or a newsletter says nothing of stock. */
export const OTHER_NEWS = anywhere(
  'price\\S*, drops?, sales?, deals?, offers?, news\\S*, reviews?, repl(?:y|ies), comments?, later, this, preis\\S*, angebot\\S*, prix, precio, prezzo, preço',
  'prijs\\S*, cen[aěyiuę]\\S*, obniż\\S+, pris\\S*, hin[nt]a\\S*, ár\\S*, pre[tțţ]\\S*, fiyat\\S*, τιμ\\S+, ц[еі]н\\S+, ошибк\\S+, 降[价價], 値下, 가격, giá, harga',
);

/** Makes "in stock" a matter of the future or the past. */
export const PROMISE = anywhere(
  'soon, back, again, expected, due, will, was, until, stock (?:from|on|by|in), wieder, bald, voraussichtlich, lager (?:ab|am|in), bientôt, retour, nouveau, prévu',
  'stock (?:le|dans|dès|el|en|[aà] partir), pronto, próximamente, de nuevo, nuevamente, volverá, breve, novamente, volta, presto, di nuovo, nuovamente, torner[aà]',
  'binnenkort, weer, opnieuw, verwacht, wkrótce, ponownie, znów, będzie, brzy, čoskoro, opět, opäť, znovu, bude, oč[ea]k[áa]v\\S+, újra, ismét, hamarosan, várható',
  'curând, revine, din nou, uskoro, kmalu, ponovn?o, tekrar, yakında, yeniden, σύντομα, ξανά, αναμένεται, snart, åter, igen, igjen, tilbak[ae], tilbage, lager (?:om|från|fra|den)',
  '(?:för|be)(?:vänta|räkna)\\S*, (?:for)?ventes, (?:for)?ventet, pian, jälleen, taas, tulossa, скоро, снова, будет, появится, ожида\\S+, знову, буде, незабаром, очікується, отново',
  '即[将將], [预預][计計], 再入荷, 予定, 예정, sắp, trở lại, segera, kembali',
);

/** Says by itself that the product is awaited. */
export const RESTOCK = anywhere(
  'restock(?:ing|ed)?, more (?:is |are )?(?:on (?:the|its) way|coming|arriving), nachschub, réassort, reposición, reposição, riassortimento, in arrivo',
  '再入荷, 入荷予定, 재입고, [补補][货貨]',
);

/** "Available", which a promise may have in place of "in stock". */
export const AVAILABLE = anywhere(
  'available, stock, verfügbar, lieferbar, erhältlich, disponi?bi?le?s?, disponível, leverbaar, beschikbaar, voorraad, dostępn\\S+, dostupn\\S+',
  'elérhető, kapható, stoc, stok\\S*, διαθ[εέ]σιμ\\S+, lager, tillgänglig, tilgængelig, tilgjengelig, saatavilla, varasto\\S+, наличи\\S+, наличн\\S+, наявн\\S+, продаж\\S+, 到[货貨], 入荷, 입고, hàng, tersedia',
);
