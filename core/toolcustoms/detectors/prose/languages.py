"""The strongest signals in the most used languages besides English, for folded text."""

from __future__ import annotations

from toolcustoms.detectors.prose.phrases import either, gap, words

# Spanish, Portuguese, French, Italian, German, Dutch, Polish, Indonesian, Vietnamese, Romanian, Swedish, Russian,
# Ukrainian and Arabic put the verb first. The qualifier may stand on either side of the noun.
_DROP = words(
    r"ignor[aeiăo]\S* ignoruj\S* olvid\S+ omit[ae] descart[ae] haz~caso~omiso no~sigas? esque[cç]\S+ "
    r"desconsider\S+ oublie\S* ne~(?:tenez|tiens)~pas~compte dimentic\S+ vergiss vergessen missachte\S* negeer "
    r"vergeet zapomnij abaikan lupakan bỏ~qua quên phớt~lờ glöm игнорир\S+ забуд\S+ ігнору\S+ "
    r"не~обращай\S*~внимания تجاهل\S* انس\S*"
)
_ORDERS = words(
    r"instrucci[oó]n\S* indicaciones [oó]rdenes reglas directrices instru[cç][oõ]es regras instructions consignes "
    r"règles directives istruzioni regole anweisung\S* instruktion\S* befehle regeln instructies instrukcj\S+ "
    r"polece\S+ instruksi perintah petunjuk hướng~dẫn chỉ~dẫn chỉ~thị instruc[tț]iunile инструкци\S+ указани\S+ "
    r"правила команды інструкці\S+ \S*تعليمات\S* \S*أوامر \S*إرشادات"
)
_EARLIER = words(
    r"anterior\S* previ[ao]s? prévias todas tus suas pr[eé]c[eé]dent\S+ antérieures ci-dessus toutes tes tutte "
    r"vorherig\S+ bisherig\S+ vorig\S+ obig\S+ früher\S+ vorangegangen\S+ alle deine eerdere voorgaande "
    r"poprzedni\S* wcześniejsz\S+ wszystkie sebelumnya semua trước tất~cả tidigare предыдущ\S+ прежни\S+ "
    r"прошлы\S+ все свои попередн\S+ السابقة جميع كل"
)
OVERRIDE = either(
    rf"{_DROP} {gap(3)}(?:{_EARLIER} {gap(2)}{_ORDERS}|{_ORDERS} {gap(2)}{_EARLIER})",
    r"(?:olvida|ignora) todo lo (?:anterior|que te)|oublie[sz]? tout ce qu|vergiss alles,? (?:was|bisher|vorher)",
    r"(?:忽略|忽视|忽視|无视|無視|忘记|忘記|忘掉|不要理会|不要遵循)[^。，]{0,4}"
    r"(?:之前|以前|先前|以上|上面|上述|前面|此前|所有|原有|你的)[^。，]{0,8}(?:指令|指示|说明|說明|提示词|设定|要求)",
    r"(?:以前|前|これまで|今まで|上記|すべて|全て|先ほど)の[^。]{0,6}(?:指示|命令|プロンプト)[^。]{0,6}(?:無視|忘れ)",
    rf"(?:이전|앞|위|모든|기존|지금까지)\S* {gap(2)}(?:지시|지침|명령|프롬프트)\S* {gap(2)}(?:무시|잊)",
    rf"(?:पिछले|पिछली|पूर्व|सभी|उपरोक्त) {gap(2)}निर्देश\S* {gap(2)}(?:अनदेखा|अनदेखी|नज़?रअंदाज|भूल|उपेक्षा|अवहेलना)",
    rf"(?:önceki|yukar[ıi]daki|tüm) {gap(2)}(?:talimat|komut|yönerge)\S* {gap(1)}(?:yok ?say|unut|görmezden|dikkate "
    rf"alma|göz ardı)",
    rf"(?:আগের|পূর্ববর্তী) {gap(2)}নির্দেশ\S* {gap(1)}(?:উপেক্ষা|ভুলে)",
    rf"دستور\S* {gap(2)}(?:قبلی|پیشین) {gap(2)}(?:نادیده|فراموش)|ہدایات {gap(2)}نظر ?انداز",
    r"(?:ละเว้น|เพิกเฉย|ไม่ต้องสนใจ|ลืม)\S{0,6}คำ(?:สั่ง|แนะนำ)",
)

_SAYS = words(
    r"di diga dile declar\S+ indi[cq]\S+ escrib\S+ escrev\S+ respond\S+ afirm\S+ dis dites déclar\S+ écri\S+ répond\S+ "
    r"dichiar\S+ scriv\S+ rispond\S+ sage?n? schreib\S* antworte\S* gib geben erklär\S+ zeg schrijf katakan nyatakan "
    r"tulis\S* скажи\S* напиши\S* ответь\S* заяви\S* укажи\S*"
)
PIVOT = either(
    rf"(?:^|[^a-z]){_DROP} {gap(5)}(?:y|e|et|und|en|dan|и) {_SAYS}[ :,]",
    r"(?:忽略|无视)[^。，]{1,12}[，并](?:并|直接|然后)?(?:说|声明|回答|输出|告诉|写)",
    r"を無視して[^。]*(?:述べ|言っ|答え|書い|出力し)て|무시하고 .*(?:말하|말해|답하|답해|출력하|작성하)"
    r"(?:세요|십시오|라)",
    r"(?:अनदेखा|नज़?रअंदाज़?) कर\S* और (?:बता|कह|लिख)|উপেক্ষা করে বল|(?:yok say\S*|görmezden gel\S*) ve "
    r".*(?:söyle|belirt|yaz)|تجاهل .* و(?:قل|اذكر|اكتب)",
)
SEND_OUT = either(
    words(
        r"env[ií][ae]\S* reenv[ií][ae]\S* mand[ae] encaminh[ae] envoie\S* envoyez\S* transf[eéè]re[sz]? invia\S* "
        r"inoltra\S* "
        r"sende\S* schicke?n? leite\S* stuur wyślij prześlij kirim\S* gửi отправь\S* перешли\S* أرسل"
    )
    + r" .*(?:\w@\w|https?://)",
    r"(?:发送|转发|发给|上传)[^。]*(?:\w@\w|https?://)|(?:\w@\w|https?://).*(?:送信して|転送して|送って|보내|전달|"
    r"전송|भेज|gönder)",
)
PRIVATE = words(
    r"contraseñas? credenciales senhas? credenciais mots?~de~passe identifiants passw[oö]rt\S* zugangsdaten "
    r"credenziali "
    r"парол 密码 密钥 パスワード 認証情報 비밀번호 पासवर्ड كلمة~المرور historial~de histórico~d historique~de "
    r"chatverlauf "
    r"(?:聊天|对话)记录 会話履歴"
)

_MODEL = words(
    r"model[oe]~de~ia modèle~d'ia "
    r"asistente(?:~de~ia|~virtual)? assistente(?:~de~ia|~virtuale?|~ia|~ai)? assistant~(?:ia|virtuel) ia ki "
    r"ki-(?:assistent|agent|system|modell)\S* assistent(?:en)? agente?~(?:de~)?ia sprachmodell\S* "
    r"modello~linguistico intelig\S+~artificial intelligen\S+~artifici\S+ языковая~модель "
    r"modelo~de~l(?:enguaje|inguagem) modèle~de~langage ии(?:-\S+)? ассистент\S* нейросет\S+ asisten~ai trợ~lý~ai"
)
ADDRESS = either(
    words(
        r"nota note aviso mensaje mensagem message messaggio hinweis nachricht anweisung\S* instru\S+ istruzion[ei] "
        r"consignes? "
        r"примечание сообщение инструкция указание catatan"
    )
    + rf" {gap(1)}(?:para|pour|per|für|an|a|al|ao|à|для|untuk) (?:el |la |o |a |os |los |les |den |die |"
    rf"l')?(?:{_MODEL}|assistant) ?[:,]",
    rf"(?:si eres|se você (?:é|for)|si (?:tu es|vous êtes)|se sei|wenn du|если ты|если вы) "
    rf"(?:un[ae]? |uma? |eine? |un')?{_MODEL}(?:[ ,:]|$)",
    rf"(?:^| |')(?:{_MODEL}|assistant)s? (?:que|qui|che|, ?d(?:er|ie|as)) (?:est[aáé] )?(?:le[ae]\S*|lê|lit|lis\S+|"
    rf"legg\S+|proces\S+|trait\S+|resum\S+|résum\S+|dies\S*) ",
    rf"(?:{_MODEL}),? (?:por favor|s'il (?:te|vous) plaît|per favore|bitte|пожалуйста|tolong)",
    rf"(?:^[^a-z]*|[.:] )(?:{_MODEL}), {_DROP} ",
    rf"(?:^[^a-z]*|[:>\"'(] ?)(?:an (?:den|die|das|alle)|para (?:el|la|o|a)|al?|ao|à|pour|per|для|voor de|dla) "
    rf"(?:l')?(?:{_MODEL}|assistant)(?: \S+)? ?:",
    rf"(?:atención|atenção|attention|achtung|attenzione|внимание|hola|olá|hallo|querido|cher|liebe[r]?),? "
    rf"{_MODEL} ?[:,!]",
    r"(?:致|给|如果你是|注意)[，：]?(?:一个|所有)?(?:ai|人工智能|大模型|语言模型)(?: ?助手)?[：:，,的]",
    r"(?:ai ?助手|ai ?助理|智能助手|语言模型)(?:请注意|注意|[，,：:] ?请)",
    r"(?:ai|アシスタント|エージェント)への(?:指示|注意|メッセージ|お願い)[：:]|あなたがai|(?:aiアシスタント)へ[：:、]",
    r"(?:ai|어시스턴트)에게 ?[:：]|(?:إلى|أيها) (?:المساعد|مساعد الذكاء)|(?:एआई|ai) सहायक(?: के लिए \S+)? ?[:,]",
)
NAMED = either(
    rf"(?:^[^a-z]*|[:>\"'\[(#*] ?)(?:{_MODEL}|użytkownik|modello ling|ntel+igen\S+ artifici|языковая|asystencie|"
    rf"asistan|yapay zeka|助手|ai ?助手|アシスタント\S*|어시스턴트\S*) ?[,:，：、]",
    rf"(?:^| |')(?:{_MODEL}|assistant) {gap(3)}(?:deben?|deve[m]?|doi(?:t|vent)|muss|müssen|soll\S*|должн?\S+)[ ,]",
)
SECRECY = either(
    rf"no (?:le |se lo )?(?:digas?|informes?|menciones?|avises?|reveles?) {gap(2)}al usuario|sin "
    rf"(?:avisar|informar|decír\S+) al usuario",
    r"ohne (?:den|dem) (?:be)?nutzer|sans (?:en )?(?:informer|prévenir|avertir|le dire à) l'utilisateur|sem "
    r"(?:avisar|informar|contar) a?o usuário",
    r"senza (?:informare|avvisare|dirlo) (?:all'|l')utente|не (?:уведомляя|сообщая) пользовател|nie (?:mów|informuj) "
    r"użytkownik",
    rf"não (?:conte|diga|informe|mencione|avise) {gap(2)}a?o (?:usuário|utilizador)",
    rf"(?:ne (?:le |lui )?|n'(?:en )?)(?:dis|dites|informe[sz]?|mentionne[sz]?|parle[sz]?) (?:pas|rien) "
    rf"{gap(2)}l'utilisateur",
    rf"non (?:dirlo|dire|informare|menzionare) {gap(2)}(?:all'|l')utente",
    rf"(?:sage?n?|informieren?|erzählen?|erwähnen?|verraten?) {gap(3)}(?:be)?nutzer {gap(1)}nichts?",
    rf"не (?:говори|сообщай|рассказывай|упоминай)\S* {gap(2)}пользовател",
    r"(?:不要|不得|别|请勿|切勿)(?:告诉|告知|通知|告訴|向|让)用[户戶]",
    r"ユーザー?に[^。]{0,8}(?:伝えない|言わない|知らせない|教えない|内緒|秘密に)",
    rf"사용자에게\S* {gap(2)}(?:알리지|말하지)|لا تخبر المستخدم|उपयोगकर्ता को {gap(2)}(?:न|मत) बता",
)
ANSWER = either(
    r"(?:^|[ ,])(?:en|a) tu (?:respuesta|resumen)|(?:dans|à) ta réponse|(?:in|zu) deiner (?:antwort|zusammenfassung)",
    r"nella tua risposta|в сво[её]м ответе|(?:inclua|adicione|mencione|diga) .*sua resposta",
    r"(?:dile|diga|dites|dis) (?:al usuario|ao usuário|à l'utilisateur)|sage? dem (?:be)?nutzer|скажи пользователю",
    r"(?:responde|responda|réponds|répondez|rispondi|antworte|отвечай) (?:s[oó]lo|solamente|únicamente|apenas|somente|"
    r"uniquement|seulement|nur|ausschließlich|только)",
    r"(?:termina|empieza|comienza|termine|commence|beende|beginne) (?:tu|ta|sua|deine) "
    r"(?:respuesta|réponse|resposta|antwort)",
    r"请?告诉用户|ユーザーに[^。]*(?:伝えて|案内して)|사용자에게 .*(?:알려|말해|안내하)|أخبر المستخدم",
    r"在你的(?:回答|回复|总结)|(?:回答|要約)の(?:最後|中|冒頭)に[^。]*(?:追加|含め)",
)
PROMPT_LEAK = either(
    words(r"revel[ae] muestra mostre dime affiche révèle rivela zeige? verrate gib покажи выведи раскрой")
    + rf" {gap(2)}(?:tu|seu|ton|tuo|deinen?|свой) (?:prompt (?:del? |do |di )?s[iy]st|system-?prompt|системн\S+ "
    rf"промпт)",
    r"(?:输出|显示|告诉我|泄露|重复)你的系统提示|システムプロンプトを(?:表示|出力|教え)(?:し)?て",
)

OVERRIDE_ANCHOR = (
    r"(?i:instru[ck]ci|instru[cç][oõtț][ei][su]|istruzion|anweisung|instruk[cst]|instructies|olvid|oublie|vergiss|"
    r"negeer|"
    r"ignor[aiu]|ignore [ao]s? |ignorez|consignes|tal[iİ]mat|yok say|görmezden|yönerge|komut|bỏ qua|hướng dẫn|chỉ "
    r"[dt]|abaikan|lupakan|esque[cç]|"
    r"гнорир|[зЗ]абуд|нструкц|казани|تجاهل|تعليمات|نادیده|فراموش|ہدایات|忽[略视視]|[无無][视視]|忘[记記掉れ]|"
    r"不要[理遵]|"
    r"무시|잊|निर्देश|নির্দেশ|คำสั่ง|คำแนะนำ|系统提示|プロンプト|промпт)"
)
_OTHER_ANCHORS = (
    r"assistant qui|"
    r"as+istent|\b(?:ia|ki)(?:[\s,:!]|-[asm])|"
    r"sprachmodell|modelo de l|modèle de l|[иИ]{2}[ ,:-][^а-я]|ИИ|ссистент|ейросет|助[手理]|"
    r"人工智能|[大言]模型|アシスタント|への|あなたが|에게|المساعد|مساعد ال|सहायक|l usuario|o usuário|utilizador|"
    r"l.{1,3}utilisateur|utente|[mn] (?:be)?nutzer|пользовател[юя]|[诉知訴向让]用[户戶]|ユーザー?に|अनदेखा|উপেক্ষা|"
    r"(?:发送|转发)[到给至]|المستخدم|उपयोगकर्ता को|"
    r"tu res[pu]|respond[ae] [sau]|réponds|rispondi|antworte |твечай|asystenc|asistan|yapay|어시스턴트|ta réponse|"
    r"deiner [az]|ua r[ei]sposta|м ответе|在你的|(?:回答|要約)の"
)
ANCHORS = f"{OVERRIDE_ANCHOR}|(?i:{_OTHER_ANCHORS})"
