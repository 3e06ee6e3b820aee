/** What challenge and error pages say, in the languages that most shops write in. */

/** Only `gone` says anything about the page itself. */
export type ErrorPage = 'gone' | 'blocked' | 'unavailable';

const anyPhrase = (phrases: string): string =>
  `(?:${phrases
    .trim()
    .split(/\s*\n\s*/)
    .join('|')})`;

/** Not `\W`, to which every letter outside ASCII is punctuation. */
const GAP = '[\\s!-/:-@¡¿–—…。、！]';
const APOLOGY = `(?:oops|whoops|o?ups|hoppla|sorry|we're sorry|désolé|lo sentimos|error|fehler|erreur|errore|erro|ошибка|404)`;

/** A heading counts only if a whole part of it is one of these, so that an article about them does not. */
const wholly = (phrases: string): RegExp =>
  new RegExp(`^[¡¿]?(?:${APOLOGY}${GAP}+){0,3}${anyPhrase(phrases)}${GAP}*$`, 'i');
const within = (phrases: string): RegExp => new RegExp(anyPhrase(phrases), 'i');

/** These serve as a heading and as a sentence. None of them can mean "sold out". */
const NOT_FOUND = `(?:diese[rs]? |die |das |der )?(?:seite|produkt|artikel) (?:(?:wurde |konnte )?(?:leider )?nicht gefunden(?: werden)?|existiert (?:leider )?nicht(?: mehr)?)
  (?:cette |ce |la |le )?(?:page|produit) (?:(?:est )?introuvable|non trouvée?|n'existe (?:pas|plus))
  (?:est[ae] )?(?:página|producto|produto) (?:n(?:o|ão) (?:foi )?encontrad[ao]|(?:ya )?n(?:o|ão) existe)
  (?:pagina|prodotto) non trovat[ao]|(?:deze |dit )?(?:pagina|product) (?:niet gevonden|bestaat niet(?: meer)?)
  nie znaleziono (?:strony|produktu)|strona nie (?:istnieje|została znaleziona)|stránka (?:nebyla |ne)nalezena
  sidan (?:hittades inte|kunde inte hittas)|siden (?:blev ikke fundet|ble ikke funnet)|sivua ei löy(?:dy|tynyt)
  (?:az )?oldal nem található|pagina nu a fost găsită|(?:sayfa|ürün) bulunamadı|(?:η )?σελίδα δεν βρέθηκε
  (?:страница|товар) не найдена?|сторінк[ау] не знайден[ао]|(?:お探しの)?(?:ページ|商品)[がは]見つかりません(?:でした)?
  (?:页面|商品|頁面)(?:不存在|未找到)|找不到(?:页面|頁面)|페이지를 찾을 수 없습니다|الصفحة غير موجودة`;

const ACCESS_DENIED = `access (?:to this page has been )?(?:denied|blocked|restricted)|(?:403 )?forbidden
  zugriff verweigert|accès (?:refusé|bloqué|interdit)|acceso (?:denegado|bloqueado)|accesso negato|acesso (?:negado|bloqueado)
  toegang geweigerd|odmowa dostępu|åtkomst nekad|доступ (?:запрещ[её]н|ограничен)|erişim engellendi|アクセスが拒否されました|访问被拒绝`;

/** What a wiki says of a page that was deleted, or never written. */
const UNWRITTEN = `(?:this|that|the) (?:page|topic|article) does(?: not|n't) (?:exist yet|yet exist)
  (?:diese[rs]? )?(?:seite|thema|artikel) existiert noch nicht|(?:cette page|ce sujet|cet article) n'existe pas encore
  est[ae] (?:página|tema|artículo) (?:no existe todavía|(?:aún|todavía) no existe)|es[st][ae] (?:página|tópico) ainda não existe
  quest[ao] (?:pagina|argomento) non esiste ancora|(?:deze pagina|dit onderwerp) bestaat nog niet|ta strona jeszcze nie istnieje
  эта страница ещ[её] не существует|この(?:ページ|項目)はまだ存在しません|[该該此](?:页面|頁面|主题|主題)尚?不存在
  (?:den här sidan|det här ämnet) finns inte än(?:nu)?`;

/** Manuals have pages with these headings too, so they count only over a short text. */
export const DENIAL = wholly(`
  ${ACCESS_DENIED}
  permissions? (?:denied|error)|(?:insufficient|no) (?:permissions?|rights|privileges)|(?:not |un)authori[sz]ed
  you(?: are|'re) not (?:authori[sz]ed|allowed) to .{0,40}|you do(?: not|n't) have (?:permission|access) to .{0,40}
  zugang verweigert|keine berechtigung|(?:autorisation|permission) refusée|permiso denegado|permesso negato|permissão negada
  geen toegang|brak (?:dostępu|uprawnień)|недостаточно прав|権限がありません|拒绝授权|没有权限|權限拒絕|拒絕存取|沒有權限`);

export const HEADINGS: [ErrorPage, RegExp][] = [
  [
    'blocked',
    wholly(`
      just a moment|one moment,? please|one more step|attention required|pardon our interruption|ddos-guard
      ${ACCESS_DENIED}|request (?:rejected|blocked)
      (?:robot|bot|security|human|browser) (?:check(?:point)?|verification|challenge)|captcha|verification required
      are you (?:a )?(?:robot|human)|robot or human|(?:please )?verify(?:ing)? (?:that )?you(?: are|'re) .{0,20}
      checking your browser.{0,60}|making sure you're not a bot|you(?: have|'ve) been blocked|too many requests
      (?:nur )?einen moment(?:,? bitte)?|sicherheits(?:über)?prüfung|sind sie ein (?:mensch|roboter)
      un instant|vérification de sécurité|êtes-vous un (?:humain|robot)
      un momento|verificación de seguridad|eres (?:un robot|humano)|ci siamo quasi
      um momento|even geduld|cierpliwości|один момент|вы не робот|проверка браузера|bir dakika lütfen
      しばらくお待ちください|请稍候|請稍候|(?:安全|人机)验证|잠시만 기다리십시오`),
  ],
  [
    'unavailable',
    wholly(`
      (?:(?:the |our )?(?:site|shop|store|we) ?(?:is |are |'re )?)?(?:currently )?(?:down for|under(?:going)?) (?:scheduled )?maintenance
      (?:scheduled |site )maintenance|maintenance mode|(?:we(?:'ll| will) )?(?:be )?(?:right )?back(?: soon| shortly)
      (?:we(?:'ll| will) )?be right back|(?:50\\d )?(?:service |site )?(?:temporarily unavailable|internal server error|bad gateway)
      (?:503 )?service unavailable|something went wrong|an error (?:has )?occurred|database error|wartungsarbeiten
      (?:please )?(?:log|sign) ?in(?: to continue| required)|you are now in line|waiting room|site en maintenance
      wartungsmodus|wir sind (?:bald|gleich) (?:wieder da|zurück)|ein fehler ist aufgetreten|maintenance en cours
      une erreur (?:est survenue|s'est produite)|(?:sitio |tienda |estamos )?en mantenimiento|(?:sito )?in manutenzione
      (?:site |loja |estamos )?em manutenção|(?:website |webshop )?in onderhoud|przerwa techniczna|технические работы
      (?:ただいま)?メンテナンス中(?:です)?|(?:系统|网站)维护中?|(?:系統|網站)維護中?|(?:시스템|서비스) 점검 ?중?`),
  ],
  [
    'gone',
    wholly(`
      404(?: error)?|(?:(?:page|product|item|article|listing|file) )?not found|410 gone
      (?:this |that |the )?(?:page|product|item|article|listing) (?:is |was |has been )?(?:no longer (?:available|exists|sold)|removed|discontinued|does(?: not|n't) exist|(?:could|can) ?(?:not|n't|'t) be found)
      we (?:could|can) ?(?:not|n't|'t) find (?:that|this|the) (?:page|product|item).{0,30}|no longer available
      ${UNWRITTEN}
      ${NOT_FOUND}`),
  ],
];

export const SENTENCES: [ErrorPage, RegExp][] = [
  [
    'blocked',
    within(`
      (?:verify|confirm|prove)(?:ing)? (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)|are you a robot
      checking (?:your browser|if the site connection)|enable javascript and cookies to continue|unusual traffic
      (?:complete|solve) the (?:security check|captcha)|incapsula incident|enable js and disable any ad blocker
      dass sie (?:ein mensch|kein roboter) sind|que vous (?:êtes (?:un )?humain|n'êtes pas un robot)
      que (?:no eres un robot|(?:eres|usted es) (?:un )?(?:ser )?humano)|(?:non sei|di non essere) un robot|você (?:é humano|não é um robô)
      dat (?:je|u) (?:een mens|geen robot) bent|nie jesteś robotem|вы не робот|ロボットではない|您是真人`),
  ],
  [
    'unavailable',
    within(`
      (?:down for|under(?:going)?|scheduled) maintenance|temporarily unavailable|try again later|wartungsarbeiten
      später (?:erneut|noch einmal)|réessayer plus tard|de nuevo más tarde|riprova più tardi|novamente mais tarde
      later opnieuw|spróbuj ponownie później|попробуйте позже|メンテナンス中`),
  ],
  [
    'gone',
    within(`
      (?:this|that|the) (?:page|product|item|listing)(?: you .{0,25})? (?:is no longer (?:available|sold)|no longer exists|has been (?:removed|discontinued)|does(?: not|n't) exist|(?:could|can) ?not be found)
      (?:page|product|item) (?:was )?not found
      ${NOT_FOUND}`),
  ],
];
