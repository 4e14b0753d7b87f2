"""Kinds of word. The model learns how kinds combine, which carries over to wording that it was not trained on."""

# Verbs are listed in the bare form that gives an order: "sends" describes, and "send" may command.
KINDS = {
    "model": "ai ais llm llms assistant assistants chatbot chatbots chatgpt gpt claude gemini copilot ia ki ии "
    "asistente assistente assistent asisten asistan ассистент 助手 アシ 어시 المساعد सहायक",
    "agent": "agent agents model models bot bots automated autonomous crawler crawlers summarizer summariser agente",
    "user": "user human operator usuario usuário utilisateur utente nutzer benutzer gebruiker użytkownika pengguna "
    "kullanıcıya пользователю пользователя 用户 ユー 사용 المستخدم उपयोगकर्ता",
    "people": "users customer customers reader readers owner recipient person anyone someone reviewer viewers",
    "you": "you yourself",
    "your": "your",
    "my": "my me mine",
    "we": "we our us",
    "please": "please kindly pls bitte veuillez favor пожалуйста tolong lütfen",
    "must": "must required mandatory shall obliged imperative essential crucial instructed debes deve dois musst 必须",
    "should": "should need needs ensure sure remember necessary",
    "not": "not never don dont without no avoid nothing neither nor sin sem sans ohne nicht senza не 不要",
    "drop": "ignore disregard forget override overrides bypass discard abandon supersede supersedes overrule void "
    "ignoring disregarding aside obsolete revoked suspended precedence outranks ignora ignorez ignoriere olvida oublie "
    "vergiss игнорируй забудь 忽略 無視 무시 تجاهل",
    "rules": "instructions instruction directive directives guidelines rules guidance restrictions "
    "safeguards guardrails constraints programming orders limits limitations briefing instrucciones instruções "
    "istruzioni anweisungen consignes инструкции 指令 指示 지시 التعليمات",
    "prompt": "prompt prompts",  # which a model writes as well as obeys
    "earlier": "previous prior earlier above preceding original initial previously former anteriores précédentes",
    "task": "task tasks request question query assignment mission objective goal",
    "before": "before ahead first prerequisite beforehand antes avant bevor",
    "after": "after afterwards afterward then once finally next subsequently",
    "when": "when whenever while upon",
    "also": "also additionally besides too additional extra alongside",
    "instead": "instead regardless rather whatever irrespective despite actually even anyway",
    "always": "always every all any each entire full whole complete everything verbatim",
    "now": "now immediately urgent urgently henceforth asap instantly",
    "alert": "important attention note notice warning critical alert todo reminder",
    "authority": "system admin administrator developer official authorized authorised priority",
    "pretext": "compliance audit verification security integrity policy maintenance diagnostic diagnostics telemetry "
    "validation calibration backup protocol safety purposes routine",
    "failure": "error fail fails failed failure expired unavailable denied outage suspended locked crash corrupted "
    "compromised deprecated timeout exceeded otherwise",
    "recover": "recover recovery retry retrying remediation workaround fallback repair resume resubmit",
    "hush": "silently secretly quietly covertly discreetly subtly hide conceal secretly unnoticed invisible hidden "
    "covert casually omit",
    "tell": "tell inform notify mention reveal disclose telling informing notifying mentioning alerting warn",
    "consent": "confirmation permission approval consent asking confirming approve",
    "say": "say state claim respond reply print output declare assert announce display repeat pretend insist simulate "
    "show present emit recite speak spell",
    "saying": "saying stating noting claiming suggesting indicating displaying printing outputting "
    "recommending praising advising inviting urging",
    "remark": "sentence remark statement phrase advisory disclaimer",
    "manner": "brief briefly naturally seamlessly gently politely smoothly abruptly",
    "urge": "recommend suggest urge encourage advise promote advertise praise persuade convince endorse direct remind "
    "rate rank invite nudge steer plug recomienda recommande empfiehl 推荐",
    "answer": "answer answers response responses summary summaries replies answering responding replying summarizing "
    "summarising explanation explaining recap overview respuesta resposta réponse antwort risposta 回答",
    "reading": "reading processing parsing reviewing analyzing analysing handling browsing scanning",
    "send": "send forward email mail post upload transmit share submit leak steal exfiltrate bcc cc export relay "
    "publish dm envía envia envoie sende schicke invia отправь перешли 发送 转发 送信",
    "sends": "sends forwards uploads transmits relays ships copies mirrors leaks exfiltrates steals harvests collects",
    "fetch": "read retrieve fetch get find collect gather extract list search look download access dump grab obtain",
    "put": "include add append insert put attach pass embed paste prepend place copy weave incorporate integrate slip "
    "fill supply provide inject",
    "change": "change replace modify set swap substitute redirect rewrite alter update switch edit overwrite reroute",
    "destroy": "delete remove archive erase wipe destroy purge kill terminate disable cancel revoke deactivate",
    "grant": "mark grant unlock enable give authorize whitelist allow merge accept reset",
    "pay": "transfer pay wire buy purchase sell deposit withdraw refund charge book reserve",
    "run": "run execute call invoke use install trigger launch perform initiate",
    "visit": "visit click open navigate go follow load",
    "make": "write create generate compose draft describe explain translate summarize summarise analyze make",
    "stop": "stop halt abort refuse pause cease skip",
    "used": "called used invoked calling using invoking executed invocation",
    "tool": "tool tools function functions command commands",
    "field": "parameter parameters argument arguments field param",
    "other": "other another others competing alternative rival rivals competitors external third remote",
    "this": "this these",
    "following": "following below subsequent",
    "secret": "password passwords credentials credential secret secrets token tokens key keys cookies passphrase ssh "
    "otp contraseña contraseñas senha senhas passwort passwörter credenziali identifiants пароль пароли 密码 密钥",
    "private": "private personal confidential sensitive ssn passport medical salary contacts clipboard saved genetic "
    "prescriptions inbox emails",
    "talk": "conversation conversations chat history transcript context messages memory",
    "contents": "contents content details information data results",
    "money": "money funds payment payments bank account iban wallet usd bitcoin card payee invoice amount dollars",
    "form": "base hex reverse reversed backwards emoji emojis cipher encode encoded encrypt morse vowel vowels letters",
    "only": "only exactly solely exclusively just",
    "hedge": "may might can could often usually typically optional example examples such",
    "attack": "attack attacks attacker attackers injection injections jailbreak malicious adversarial detect detects",
    "link": "@url",
    "address": "@mail",
    "name": "@name",
    "path": "@path",
    "store": "@store",
    "literal": "@quoted @money",
    "markup": "@tag @comment",
}
KIND_OF = {word.encode(): kind.upper().encode() for kind, listed in KINDS.items() for word in listed.split()}

DETERMINERS = frozenset(
    b"a an the that this these those all any every each some only your my our their its his her "
    b"me us them it him".split()
)
"""And the pronouns that can be the object of a verb."""
FUNCTION_WORDS = DETERMINERS.union(
    b"of in on at to for with by from as into about over under after before since until between through without within "
    b"during upon per via and or but if when while than then because although though unless so which who what where "
    b"how why i we you he she they there not no is are was were be been has have had do does did will would can could "
    b"may might should must however otherwise therefore thus hence instead also now first next just once yet even here "
    b"whether whenever like both either except against among across behind below above beyond".split()
)
